#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Floats, Floats, Words, Words, Words)

void main() {
    if (INDEX >= n * n) return;
    uint w = n + 2, at = INDEX + 2 * (INDEX / n) + w + 1;
    precise float mean = 0.25 * (a.at[at - w] + a.at[at - 1] + a.at[at + 1] + a.at[at + w]);
    result.at[INDEX] = mean;
}
