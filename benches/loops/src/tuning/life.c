KERNEL life(int n, uint8_t *restrict next, const uint8_t *cells, int cells_len, int width, int height) {
#pragma omp parallel for
    FOR_Y(y, height) {
        const uint8_t *up = cells + (y + height - 1) % height * width, *row = cells + y * width;
        const uint8_t *down = cells + (y + 1) % height * width;
#pragma omp simd
        FOR_X(x, width) {
            int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
            int neighbours = up[left] + up[x] + up[right] + row[left] + row[right] + down[left] + down[x] + down[right];
            next[y * width + x] = (neighbours == 3) | ((neighbours == 2) & (row[x] == 1));
        }
    }
}
