// A thread moves 16 bytes at once. The build defines BITS.
#include "common.glsl"

#if BITS == 32
#define real float
#define pack vec4
#else
#define real double
#define pack dvec2
#endif

layout(buffer_reference, buffer_reference_align = 16) restrict buffer Packs { pack at[]; };
layout(buffer_reference, buffer_reference_align = BITS / 8) restrict buffer Reals { real at[]; };
#define PACKS (n / (128 / BITS))
