KERNEL covariance(int n, double *restrict matrix, const double *table, int table_len,
                  const double *means, int features) {
    int samples = table_len / features;
#pragma omp parallel for
    FOR_Y(i, n)
#pragma omp simd
        FOR_X(j, features) {
            double sum = 0;
            for (int k = 0; k < samples; k++)
                sum += (table[k * features + i] - means[i]) * (table[k * features + j] - means[j]);
            matrix[i * features + j] = sum / (samples - 1);
        }
}
