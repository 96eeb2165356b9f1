// Comes before the C of every loop, on the host.

// glibc offers gcc its vector math only under this macro. `-ffast-math` would also reorder sums.
#ifndef __clang__
#define __FAST_MATH__ 1
#endif

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

// These let the same text be CUDA, with `device/prelude.cuh`.
#define KERNEL void
#define HELPER static inline
#define FOR_X(x, n) for (int x = 0; x < n; x++)
#define FOR_Y(y, n) for (int y = 0; y < n; y++)
