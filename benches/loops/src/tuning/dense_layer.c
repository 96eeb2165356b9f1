KERNEL dense_layer(int n, float *restrict out, const float *weights, int weights_len, const float *bias,
                   int bias_len, const float *input, int width) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float sum = 0;
        for (int k = 0; k < width; k++) sum += weights[i * width + k] * input[k];
        sum += bias[i];
        out[i] = sum > 0 ? sum : 0;
    }
}
