#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

PARAMETERS(Words, Words, Words, Words, Words)

shared uint bins[THREADS];

void main() {
    bins[THREAD] = 0;
    barrier();
    for (uint i = INDEX; i < n / 4; i += GROUPS * THREADS) {
        uint bytes = a.at[i];
        for (uint shift = 0; shift < 32; shift += 8) atomicAdd(bins[bytes >> shift & 255], 1);
    }
    barrier();
    atomicAdd(result.at[THREAD], bins[THREAD]);
}
