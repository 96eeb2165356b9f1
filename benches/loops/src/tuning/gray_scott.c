typedef struct { float u, v; } Mixture;

KERNEL gray_scott(int n, Mixture *restrict next, const Mixture *grid, int grid_len, int width, int height,
                  float feed, float kill) {
#pragma omp parallel for
    FOR_Y(y, height) {
        const Mixture *row = grid + y * width;
        const Mixture *up = grid + (y == 0 ? height - 1 : y - 1) * width;
        const Mixture *down = grid + (y == height - 1 ? 0 : y + 1) * width;
#pragma omp simd
        FOR_X(x, width) {
            int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
            float u = row[x].u, v = row[x].v;
            float laplacian_u = row[left].u + row[right].u + up[x].u + down[x].u - 4 * u;
            float laplacian_v = row[left].v + row[right].v + up[x].v + down[x].v - 4 * v;
            float reaction = u * v * v;
            next[y * width + x].u = u + 0.16f * laplacian_u - reaction + feed * (1 - u);
            next[y * width + x].v = v + 0.08f * laplacian_v + reaction - (feed + kill) * v;
        }
    }
}
