HELPER int lower_bound(const uint32_t *sorted, int len, uint32_t key) {
    int low = 0, high = len;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

KERNEL binary_search(int n, uint32_t *restrict places, const uint32_t *sorted, int sorted_len,
                     const uint32_t *queries, int queries_len) {
#pragma omp parallel for simd
    FOR_X(i, n) places[i] = lower_bound(sorted, sorted_len, queries[i]);
}
