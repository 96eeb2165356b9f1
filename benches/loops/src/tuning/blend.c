typedef struct { uint8_t r, g, b, a; } Rgba;

HELPER uint8_t mix(uint32_t front, uint32_t back, uint32_t alpha) {
    return (front * alpha + back * (255 - alpha) + 127) / 255;
}

KERNEL blend(int n, Rgba *restrict out, const Rgba *front, int front_len, const Rgba *back, int back_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        out[i].r = mix(front[i].r, back[i].r, front[i].a);
        out[i].g = mix(front[i].g, back[i].g, front[i].a);
        out[i].b = mix(front[i].b, back[i].b, front[i].a);
        out[i].a = 255;
    }
}
