#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Floats, Floats, Floats, Words, Words)

shared float a_tile[16][16], b_tile[16][16];

void main() {
    uint y = THREAD / 16, x = THREAD % 16;
    uint row = GROUP / (n / 16) * 16 + y, column = GROUP % (n / 16) * 16 + x;
    precise float sum = 0.0;
    for (uint start = 0; start < n; start += 16) {
        a_tile[y][x] = a.at[row * n + start + x];
        b_tile[y][x] = b.at[(start + y) * n + column];
        barrier();
        for (uint k = 0; k < 16; k++) sum += a_tile[y][k] * b_tile[k][x];
        barrier();
    }
    result.at[row * n + column] = sum;
}
