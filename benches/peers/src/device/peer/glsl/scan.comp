#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Quads, Quads, Words, Words, Words)

shared uint sums[THREADS];

// The sum of `value` over the lower ranks, and over all of them.
uvec2 group_scan(uint value) {
    uint before = subgroupExclusiveAdd(value);
    barrier();
    if (gl_SubgroupInvocationID == gl_SubgroupSize - 1) sums[gl_SubgroupID] = before + value;
    barrier();
    uvec2 shares = uvec2(0);
    for (uint i = gl_SubgroupInvocationID; i < gl_NumSubgroups; i += gl_SubgroupSize)
        shares += uvec2(i < gl_SubgroupID ? sums[i] : 0, sums[i]);
    return subgroupAdd(shares) + uvec2(before, 0);
}

void main() {
    uint rank = gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID;
    uint run = n / 4 / GROUPS, carry = 0;
    for (uint i = rank; i < GROUP; i += THREADS) carry += scratch.at[i];
    carry = group_scan(carry).y;
    for (uint start = GROUP * run; start < (GROUP + 1) * run; start += THREADS) {
        uvec4 v = a.at[start + rank];
        uvec2 scanned = group_scan(v.x + v.y + v.z + v.w);
        result.at[start + rank] = carry + scanned.x + uvec4(0, v.x, v.x + v.y, v.x + v.y + v.z);
        carry += scanned.y;
    }
}
