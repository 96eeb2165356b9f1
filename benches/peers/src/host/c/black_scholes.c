// The one kernel with `-ffast-math`, which gives it the C library's vector `expf` and `logf`.

#include <math.h>
#include <stddef.h>

static inline float normal(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float series = k * (0.31938154f + k * (-0.35656378f + k * (1.7814779f + k * (-1.8212559f + k * 1.3302745f))));
    float tail = 0.3989423f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1.0f - tail : tail;
}

void black_scholes(float *restrict out, size_t n, const void *const *in) {
    const float *restrict spot = in[0], *restrict strike = in[1], *restrict years = in[2];
    const float rate = 0.02f, volatility = 0.3f;
#pragma omp parallel for simd schedule(simd: static) if(parallel: n >= 2048)
    for (size_t i = 0; i < n; i++) {
        float spread = volatility * sqrtf(years[i]);
        float d = (logf(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
        out[i] = spot[i] * normal(d) - strike[i] * expf(-rate * years[i]) * normal(d - spread);
    }
}
