// The kernels over square matrices, and n-body.

#include <math.h>
#include <stddef.h>
#include <string.h>

void stencil(float *restrict out, size_t n, const void *const *in) {
    const float *restrict u = in[0];
    const size_t w = n + 2;
#pragma omp parallel for if(n >= 128)
    for (size_t y = 0; y < n; y++) {
#pragma omp simd
        for (size_t x = 0; x < n; x++) {
            size_t at = (y + 1) * w + x + 1;
            out[y * n + x] = 0.25f * (u[at - w] + u[at - 1] + u[at + 1] + u[at + w]);
        }
    }
}

enum { TILE = 16 };

void transpose(float *restrict out, size_t n, const void *const *in) {
    const float *restrict a = in[0];
#pragma omp parallel for collapse(2) if(n >= 128)
    for (size_t by = 0; by < n / TILE; by++)
        for (size_t bx = 0; bx < n / TILE; bx++) {
            float tile[TILE][TILE];
            for (size_t y = 0; y < TILE; y++)
#pragma omp simd
                for (size_t x = 0; x < TILE; x++) tile[y][x] = a[(bx * TILE + y) * n + by * TILE + x];
            for (size_t y = 0; y < TILE; y++)
#pragma omp simd
                for (size_t x = 0; x < TILE; x++) out[(by * TILE + y) * n + bx * TILE + x] = tile[x][y];
        }
}

enum { ROWS = 4, COLUMNS = 32 };

void matrix_multiply(float *restrict out, size_t n, const void *const *in) {
    const float *restrict a = in[0], *restrict b = in[1];
#pragma omp parallel for collapse(2) if(n >= 64)
    for (size_t bx = 0; bx < n / COLUMNS; bx++)
        for (size_t by = 0; by < n / ROWS; by++) {
            float tile[ROWS][COLUMNS] = {{0}};
            for (size_t k = 0; k < n; k++) {
                // Our kernel's row copy makes clang several times faster, and gcc several times slower.
#ifdef __clang__
                float row[COLUMNS];
                memcpy(row, b + k * n + bx * COLUMNS, sizeof row);
#else
                const float *row = b + k * n + bx * COLUMNS;
#endif
                for (size_t y = 0; y < ROWS; y++) {
                    const float scale = a[(by * ROWS + y) * n + k];
#pragma omp simd
                    for (size_t x = 0; x < COLUMNS; x++) tile[y][x] += scale * row[x];
                }
            }
            for (size_t y = 0; y < ROWS; y++)
#pragma omp simd
                for (size_t x = 0; x < COLUMNS; x++) out[(by * ROWS + y) * n + bx * COLUMNS + x] = tile[y][x];
        }
}

void n_body(float *restrict out, size_t n, const void *const *in) {
    const float *restrict x = in[0], *restrict y = in[1], *restrict z = in[2], *restrict mass = in[3];
    const size_t targets = *(const size_t *)in[4];
#pragma omp parallel for if(n >= 128)
    for (size_t i = 0; i < targets; i++) {
        const float xi = x[i], yi = y[i], zi = z[i];
        float ax = 0, ay = 0, az = 0;
#pragma omp simd reduction(+: ax, ay, az)
        for (size_t j = 0; j < n; j++) {
            float dx = x[j] - xi, dy = y[j] - yi, dz = z[j] - zi;
            float square = dx * dx + dy * dy + dz * dz + 0.01f;
            float pull = mass[j] / (square * sqrtf(square));
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        out[3 * i] = ax;
        out[3 * i + 1] = ay;
        out[3 * i + 2] = az;
    }
}
