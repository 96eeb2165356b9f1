// The kernels whose work or addresses depend on the data.

#include <omp.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

void mandelbrot(uint32_t *restrict out, size_t n, const void *const *in) {
    const float step = 3.0f / n;
#pragma omp parallel for schedule(dynamic)
    for (size_t row = 0; row < n; row++)
        for (size_t column = 0; column < n; column++) {
            float cx = column * step - 2.0f, cy = row * step - 1.5f, x = 0, y = 0;
            uint32_t count = 0;
            for (; count < 64 && x * x + y * y <= 4.0f; count++) {
                float next = x * x - y * y + cx;
                y = 2.0f * x * y + cy;
                x = next;
            }
            out[row * n + column] = count;
        }
}

void histogram(uint32_t *restrict out, size_t n, const void *const *in) {
    const uint8_t *restrict bytes = in[0];
    memset(out, 0, 256 * sizeof *out);
#pragma omp parallel for reduction(+: out[:256]) if(n >= 16384)
    for (size_t i = 0; i < n; i++) out[bytes[i]]++;
}

// Two passes by hand, with `scan` only for the vectors within a thread.
void scan(uint32_t *restrict out, size_t n, const void *const *in) {
    const uint32_t *restrict sizes = in[0];
    uint32_t sums[omp_get_max_threads()];
#pragma omp parallel if(n >= 16384)
    {
        const size_t me = omp_get_thread_num(), threads = omp_get_num_threads();
        const size_t start = n * me / threads, end = n * (me + 1) / threads;
        uint32_t total = 0;
        if (me + 1 < threads) {
#pragma omp simd reduction(+: total)
            for (size_t i = start; i < end; i++) total += sizes[i];
        }
        sums[me] = total;
#pragma omp barrier
        total = 0;
        for (size_t earlier = 0; earlier < me; earlier++) total += sums[earlier];
#ifndef __clang__
#pragma omp simd reduction(inscan, +: total)
#endif
        for (size_t i = start; i < end; i++) {
            out[i] = total;
#ifndef __clang__
#pragma omp scan exclusive(total)
#endif
            total += sizes[i];
        }
    }
}

void sparse_multiply(double *restrict out, size_t n, const void *const *in) {
    const uint32_t *restrict starts = in[0], *restrict columns = in[1];
    const double *restrict values = in[2], *restrict x = in[3];
#pragma omp parallel for if(n >= 1024)
    for (size_t row = 0; row < n; row++) {
        double sum = 0;
        for (size_t k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * x[columns[k]];
        out[row] = sum;
    }
}
