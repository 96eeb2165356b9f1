KERNEL fir_filter(int n, float *restrict out, const float *signal, int signal_len, const float *taps,
                  int taps_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float sum = 0;
        for (int k = 0; k < taps_len; k++) sum += signal[i + k] * taps[k];
        out[i] = sum;
    }
}
