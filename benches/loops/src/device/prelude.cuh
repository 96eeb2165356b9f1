// Comes before the C of every loop, and makes it CUDA. nvcc ignores the OpenMP pragmas.

#include <math.h>
#include <stdint.h>

#define restrict __restrict__
#define KERNEL extern "C" __global__ void
#define HELPER static inline __device__

// Each thread runs one iteration of these loops.
#define FOR_X(i, n) if (const int i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
#define FOR_Y(i, n) if (const int i = blockIdx.y * blockDim.y + threadIdx.y; i < n)
