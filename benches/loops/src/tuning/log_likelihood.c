typedef struct { float weight, mean, deviation; } Component;

HELPER float density(float x, float mean, float deviation) {
    float z = (x - mean) / deviation;
    return expf(-0.5f * z * z) / (deviation * sqrtf(2 * M_PI));
}

KERNEL log_likelihood(int n, float *restrict out, const float *samples, int samples_len,
                      const Component *mixture, int mixture_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float sum = 0;
        for (int k = 0; k < mixture_len; k++)
            sum += mixture[k].weight * density(samples[i], mixture[k].mean, mixture[k].deviation);
        out[i] = logf(sum);
    }
}
