// The empty launch, and the kernels that stream through vectors.

#include <stddef.h>

// Below this many elements, a second thread costs more than it saves.
#define WORTH_SHARING 16384

void empty_launch(float *out, size_t n, const void *const *in) {
#pragma omp parallel for
    for (size_t i = 0; i < n; i++) out[i] = 0;
}

#define SHARED "omp parallel for simd schedule(simd: static) if(parallel: n >= WORTH_SHARING)"

#define STREAMS(T, suffix)                                                       \
    void copy_##suffix(T *restrict out, size_t n, const void *const *in) {       \
        const T *restrict a = in[0];                                             \
        _Pragma(SHARED) for (size_t i = 0; i < n; i++) out[i] = a[i];            \
    }                                                                            \
    void multiply_##suffix(T *restrict out, size_t n, const void *const *in) {   \
        const T *restrict a = in[0], *restrict b = in[1];                        \
        _Pragma(SHARED) for (size_t i = 0; i < n; i++) out[i] = a[i] * b[i];     \
    }                                                                            \
    void triad_##suffix(T *restrict out, size_t n, const void *const *in) {      \
        const T *restrict a = in[0], *restrict b = in[1];                        \
        _Pragma(SHARED) for (size_t i = 0; i < n; i++) out[i] = a[i] + 3 * b[i]; \
    }                                                                            \
    void dot_##suffix(T *restrict out, size_t n, const void *const *in) {        \
        const T *restrict a = in[0], *restrict b = in[1];                        \
        T sum = 0;                                                               \
        _Pragma("omp parallel for simd reduction(+: sum) if(parallel: n >= WORTH_SHARING)") \
        for (size_t i = 0; i < n; i++) sum += a[i] * b[i];                       \
        *out = sum;                                                              \
    }

STREAMS(float, f32)
STREAMS(double, f64)
