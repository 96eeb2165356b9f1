HELPER uint32_t euclid(uint32_t a, uint32_t b) {
    while (b != 0) {
        uint32_t rest = a % b;
        a = b, b = rest;
    }
    return a;
}

KERNEL common_divisor(int n, uint32_t *restrict divisors, const uint32_t *left, int left_len,
                      const uint32_t *right, int right_len) {
#pragma omp parallel for simd
    FOR_X(i, n) divisors[i] = euclid(left[i], right[i]);
}
