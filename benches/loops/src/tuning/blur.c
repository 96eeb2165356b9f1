HELPER int clamp_index(int index, int len) { return index < 0 ? 0 : index >= len ? len - 1 : index; }

KERNEL blur(int n, float *restrict out, const float *image, int image_len, const float *weights,
            int weights_len, int width, int height) {
#pragma omp parallel for
    FOR_Y(y, height)
#pragma omp simd
        FOR_X(x, width) {
            float sum = 0;
            // Only an innermost loop is vectorized.
#pragma GCC unroll 5
            for (int dy = 0; dy < 5; dy++)
#pragma GCC unroll 5
                for (int dx = 0; dx < 5; dx++) {
                    int row = clamp_index(y + dy - 2, height), column = clamp_index(x + dx - 2, width);
                    sum += weights[dy * 5 + dx] * image[row * width + column];
                }
            out[y * width + x] = sum;
        }
}
