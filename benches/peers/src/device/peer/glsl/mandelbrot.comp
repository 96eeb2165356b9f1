#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Words, Words, Words, Words, Words)

void main() {
    if (INDEX >= n * n) return;
    float step = ldexp(3.0, -findMSB(n));
    precise vec2 origin = vec2(INDEX % n, INDEX / n) * step - vec2(2.0, 1.5), z = vec2(0);
    uint count = 0;
    for (; count < 64; count++) {
        precise float square = z.x * z.x + z.y * z.y;
        if (square > 4.0) break;
        z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + origin;
    }
    result.at[INDEX] = count;
}
