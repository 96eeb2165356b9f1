#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Words, Quads, Words, Words, Words)
GROUP_SUM(uint)

// Each group has an equal run of the elements.
void main() {
    uint run = n / 4 / GROUPS;
    uvec4 sums = uvec4(0);
    for (uint i = THREAD; i < run; i += THREADS) sums += a.at[GROUP * run + i];
    uint total = group_sum(sums.x + sums.y + sums.z + sums.w);
    if (IS_LEADER) scratch.at[GROUP] = total;
}
