HELPER int edge_strength(const uint8_t *up, const uint8_t *row, const uint8_t *down, int x) {
    int left = up[x - 1] + 2 * row[x - 1] + down[x - 1];
    int right = up[x + 1] + 2 * row[x + 1] + down[x + 1];
    int top = up[x - 1] + 2 * up[x] + up[x + 1];
    int bottom = down[x - 1] + 2 * down[x] + down[x + 1];
    int strength = sqrtf((right - left) * (right - left) + (bottom - top) * (bottom - top));
    return strength < 255 ? strength : 255;
}

KERNEL sobel(int n, uint8_t *restrict edges, const uint8_t *image, int image_len, int width, int height) {
#ifdef __CUDACC__
    // A thread tests its own pixel, where the host takes the border out of the vector loop.
    FOR_Y(y, height) FOR_X(x, width) {
        const uint8_t *row = image + y * width;
        bool is_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
        edges[y * width + x] = is_border ? 0 : edge_strength(row - width, row, row + width, x);
    }
#else
#pragma omp parallel for
    for (int y = 0; y < height; y++) {
        uint8_t *restrict out = edges + y * width;
        if (y == 0 || y == height - 1) {
            for (int x = 0; x < width; x++) out[x] = 0;
            continue;
        }
        const uint8_t *row = image + y * width, *up = row - width, *down = row + width;
        out[0] = out[width - 1] = 0;
#pragma omp simd
        for (int x = 1; x < width - 1; x++) out[x] = edge_strength(up, row, down, x);
    }
#endif
}
