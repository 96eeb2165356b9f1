// Comes before the C of every loop.

// glibc offers gcc its vector math only under this macro. `-ffast-math` would also reorder sums.
#ifndef __clang__
#define __FAST_MATH__ 1
#endif

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
