HELPER uint32_t seeded(uint32_t seed) {
    seed = (seed ^ (seed >> 16)) * 0x85ebca6bu;
    seed = (seed ^ (seed >> 13)) * 0xc2b2ae35u;
    return (seed ^ (seed >> 16)) | 1;
}

HELPER uint32_t xorshift(uint32_t state) {
    state ^= state << 13;
    state ^= state >> 17;
    return state ^ (state << 5);
}

HELPER float fraction(uint32_t state) { return (int)(state >> 8) / 16777216.0f; }

KERNEL monte_carlo(int n, uint32_t *restrict hits, int darts) {
#pragma omp parallel for simd
    FOR_X(stream, n) {
        uint32_t state = seeded(stream), inside = 0;
        for (int dart = 0; dart < darts; dart++) {
            float x = fraction(state = xorshift(state));
            float y = fraction(state = xorshift(state));
            inside += x * x + y * y < 1.0f;
        }
        hits[stream] = inside;
    }
}
