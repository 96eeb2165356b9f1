KERNEL wave_step(int n, double *restrict next, const double *now, int now_len, const double *before,
                 int before_len, int width, int height) {
#pragma omp parallel for
    FOR_Y(y, height) {
        const double *row = now + y * width;
        const double *up = y > 0 ? row - width : row, *down = y < height - 1 ? row + width : row;
#pragma omp simd
        FOR_X(x, width) {
            double across = row[x > 0 ? x - 1 : 0] + row[x < width - 1 ? x + 1 : x];
            double laplacian = across + (up[x] + down[x]) - 4 * row[x];
            next[y * width + x] = 2 * row[x] - before[y * width + x] + 0.25 * laplacian;
        }
    }
}
