HELPER uint64_t split_mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9u;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebu;
    return z ^ (z >> 31);
}

KERNEL random_walk(int n, int32_t *restrict distances, int steps) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        uint64_t state = i;
        int x = 0, y = 0;
        for (int step = 0; step < steps; step++) {
            state += 0x9e3779b97f4a7c15u;
            int way = split_mix(state) >> 62;
            x += (way == 0) - (way == 1);
            y += (way == 2) - (way == 3);
        }
        distances[i] = x * x + y * y;
    }
}
