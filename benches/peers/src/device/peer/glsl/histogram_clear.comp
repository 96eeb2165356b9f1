#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Words, Words, Words, Words, Words)

void main() {
    result.at[THREAD] = 0;
}
