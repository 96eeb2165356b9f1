#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Floats, Words, Words, Words, Words)

void main() {
    if (INDEX < n) result.at[INDEX] = 0.0;
}
