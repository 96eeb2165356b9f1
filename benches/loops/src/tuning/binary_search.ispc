static inline int lower_bound(const uniform uint32 sorted[], uniform int len, uint32 key) {
    int low = 0, high = len;
    while (low < high) {
        int middle = (low + high) >> 1;
        if (sorted[middle] < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

export void binary_search(uniform int begin, uniform int end, uniform uint32 places[],
                          const uniform uint32 sorted[], uniform int sorted_len,
                          const uniform uint32 queries[], uniform int queries_len) {
    foreach (i = begin ... end) places[i] = lower_bound(sorted, sorted_len, queries[i]);
}
