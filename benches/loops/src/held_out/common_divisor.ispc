static inline uint32 euclid(uint32 a, uint32 b) {
    while (b != 0) {
        // ISPC also divides in the lanes that have finished.
        uint32 rest = a % max(b, 1u);
        a = b;
        b = rest;
    }
    return a;
}

export void common_divisor(uniform int begin, uniform int end, uniform uint32 divisors[],
                           const uniform uint32 left[], uniform int left_len,
                           const uniform uint32 right[], uniform int right_len) {
    foreach (i = begin ... end) divisors[i] = euclid(left[i], right[i]);
}
