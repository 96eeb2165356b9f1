KERNEL matrix_product(int rows, float *restrict c, const float *a, int a_len, const float *b, int b_len, int n) {
#pragma omp parallel for
    FOR_Y(i, rows)
#pragma omp simd
        FOR_X(j, n) {
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}
