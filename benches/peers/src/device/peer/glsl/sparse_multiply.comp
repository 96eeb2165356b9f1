#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(buffer_reference, buffer_reference_align = 8) restrict buffer Doubles { double at[]; };
PARAMETERS(Doubles, Words, Words, Doubles, Doubles)

void main() {
    if (INDEX >= n) return;
    precise double sum = 0;
    for (uint k = a.at[INDEX], end = a.at[INDEX + 1]; k < end; k++) sum += c.at[k] * d.at[b.at[k]];
    result.at[INDEX] = sum;
}
