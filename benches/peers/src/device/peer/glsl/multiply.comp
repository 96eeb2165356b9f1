#version 460
#extension GL_GOOGLE_include_directive : require
#include "streams.glsl"

PARAMETERS(Packs, Packs, Packs, Words, Words)

void main() {
    if (INDEX < PACKS) result.at[INDEX] = a.at[INDEX] * b.at[INDEX];
}
