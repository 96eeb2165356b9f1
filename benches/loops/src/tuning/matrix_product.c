void matrix_product(int rows, float *restrict c, const float *a, int a_len, const float *b, int b_len, int n) {
#pragma omp parallel for
    for (int i = 0; i < rows; i++)
#pragma omp simd
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}
