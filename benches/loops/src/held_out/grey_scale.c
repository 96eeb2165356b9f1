KERNEL grey_scale(int n, uint8_t *restrict grey, const uint8_t *rgb, int rgb_len) {
#pragma omp parallel for simd
    FOR_X(i, n) grey[i] = (299u * rgb[3 * i] + 587u * rgb[3 * i + 1] + 114u * rgb[3 * i + 2] + 500) / 1000;
}
