#version 460
#extension GL_GOOGLE_include_directive : require
#include "streams.glsl"

PARAMETERS(Reals, Packs, Packs, Words, Words)
GROUP_SUM(real)

void main() {
    pack sums = pack(0);
    for (uint i = INDEX; i < PACKS; i += GROUPS * THREADS) sums += a.at[i] * b.at[i];
    real sum = group_sum(dot(sums, pack(1)));
    if (IS_LEADER) result.at[GROUP] = sum;
}
