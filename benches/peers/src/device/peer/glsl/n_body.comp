#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Floats, Floats, Floats, Floats, Floats)
GROUP_SUM(vec3)

vec3 position(uint body) {
    return vec3(a.at[body], b.at[body], c.at[body]);
}

void main() {
    vec3 own = position(GROUP), sum = vec3(0);
    for (uint j = THREAD; j < n; j += THREADS) {
        vec3 offset = position(j) - own;
        float square = dot(offset, offset) + 0.01;
        sum += offset * (d.at[j] / (square * sqrt(square)));
    }
    sum = group_sum(sum);
    if (IS_LEADER) for (uint k = 0; k < 3; k++) result.at[3 * GROUP + k] = sum[k];
}
