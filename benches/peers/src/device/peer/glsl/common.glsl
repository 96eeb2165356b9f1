// What all the shaders share. Arrays are reached by address, and no index is checked.
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_shader_subgroup_arithmetic : require

const uint THREADS = 256;
layout(local_size_x = THREADS) in;

layout(buffer_reference, buffer_reference_align = 4) restrict buffer Floats { float at[]; };
layout(buffer_reference, buffer_reference_align = 4) restrict buffer Words { uint at[]; };
layout(buffer_reference, buffer_reference_align = 16) restrict buffer Quads { uvec4 at[]; };

// Every array has an address here, whether the shader uses it or not.
#define PARAMETERS(Result, A, B, C, D) layout(push_constant) uniform Parameters { \
    Result result; A a; B b; C c; D d; Words scratch; uint n; };

#define THREAD gl_LocalInvocationID.x
#define GROUP gl_WorkGroupID.x
#define GROUPS gl_NumWorkGroups.x
#define INDEX gl_GlobalInvocationID.x

// Defines `group_sum`, whose result only the first subgroup has. A shader calls it once.
#define GROUP_SUM(T) \
    shared T subgroup_sums[THREADS]; \
    T group_sum(T value) { \
        value = subgroupAdd(value); \
        if (subgroupElect()) subgroup_sums[gl_SubgroupID] = value; \
        barrier(); \
        if (gl_SubgroupID != 0) return value; \
        value = T(0); \
        for (uint i = gl_SubgroupInvocationID; i < gl_NumSubgroups; i += gl_SubgroupSize) \
            value += subgroup_sums[i]; \
        return subgroupAdd(value); \
    }
#define IS_LEADER (gl_SubgroupID == 0 && gl_SubgroupInvocationID == 0)
