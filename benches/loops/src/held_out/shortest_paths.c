KERNEL shortest_paths(int n, float *restrict shortest, const float *direct, int direct_len, int towns) {
#pragma omp parallel for
    FOR_Y(y, towns) {
#pragma omp simd
        FOR_X(x, towns) {
            float best = INFINITY;
            for (int k = 0; k < towns; k++) {
                float through = direct[y * towns + k] + direct[k * towns + x];
                best = through < best ? through : best;
            }
            shortest[y * towns + x] = best;
        }
    }
}
