// Shares a loop among OpenMP threads, and calls a function for each chunk.

#include <omp.h>

// Enough to balance loops whose iterations differ in cost.
enum { CHUNKS_PER_THREAD = 8 };

void share(int n, int grain, void (*run)(const void *work, int begin, int end), const void *work) {
    const int grains = (n + grain - 1) / grain, chunks = CHUNKS_PER_THREAD * omp_get_max_threads();
    const int size = grain * (grains > chunks ? (grains + chunks - 1) / chunks : 1);
#pragma omp parallel for schedule(dynamic)
    for (int begin = 0; begin < n; begin += size) run(work, begin, n - begin < size ? n : begin + size);
}
