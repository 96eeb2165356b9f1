// A pixel is one word, since the bytes of a struct would be gathered and scattered.

static inline uint32 mix(uint32 front, uint32 back, uint32 alpha, uniform int bit) {
    uint32 f = (front >> bit) & 255, b = (back >> bit) & 255;
    return ((f * alpha + b * (255 - alpha) + 127) / 255) << bit;
}

export void blend(uniform int begin, uniform int end, uniform uint32 out[],
                  const uniform uint32 front[], uniform int front_len,
                  const uniform uint32 back[], uniform int back_len) {
    foreach (i = begin ... end) {
        uint32 f = front[i], b = back[i];
        uint32 alpha = f >> 24;
        out[i] = mix(f, b, alpha, 0) | mix(f, b, alpha, 8) | mix(f, b, alpha, 16) | 0xff000000u;
    }
}
