KERNEL colour_map(int n, uint32_t *restrict pixels, const float *temperatures, int temperatures_len,
                  const uint32_t *palette, int palette_len, float low, float high) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float share = (temperatures[i] - low) / (high - low);
        share = share < 0 ? 0 : share > 1 ? 1 : share;
        pixels[i] = palette[(int)(share * (palette_len - 1))];
    }
}
