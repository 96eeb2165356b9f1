#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Floats, Floats, Words, Words, Words)

// The extra column spreads a column over the banks.
shared float tile[16][17];

void main() {
    uint top = GROUP / (n / 16) * 16, left = GROUP % (n / 16) * 16, y = THREAD / 16, x = THREAD % 16;
    tile[y][x] = a.at[(left + y) * n + top + x];
    barrier();
    result.at[(top + y) * n + left + x] = tile[x][y];
}
