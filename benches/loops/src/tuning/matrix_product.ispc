export void matrix_product(uniform int begin, uniform int end, uniform float c[],
                           const uniform float a[], uniform int a_len,
                           const uniform float b[], uniform int b_len, uniform int n) {
    for (uniform int i = begin; i < end; i++)
        foreach (j = 0 ... n) {
            float sum = 0;
            for (uniform int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}
