static inline uint32 seeded(uint32 seed) {
    seed = (seed ^ (seed >> 16)) * 0x85ebca6bu;
    seed = (seed ^ (seed >> 13)) * 0xc2b2ae35u;
    return (seed ^ (seed >> 16)) | 1;
}

static inline float fraction(uint32 &state) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return (int)(state >> 8) / 16777216.0f;
}

export void monte_carlo(uniform int begin, uniform int end, uniform uint32 hits[], uniform int darts) {
    foreach (stream = begin ... end) {
        uint32 state = seeded(stream), inside = 0;
        for (uniform int dart = 0; dart < darts; dart++) {
            float x = fraction(state);
            float y = fraction(state);
            if (x * x + y * y < 1.0f) inside++;
        }
        hits[stream] = inside;
    }
}
