KERNEL collatz(int n, uint32_t *restrict lengths, uint64_t first) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        uint64_t value = first + i;
        uint32_t steps = 0;
        for (; value != 1; steps++) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
        lengths[i] = steps;
    }
}
