static inline uint64 split_mix(uint64 z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
    return z ^ (z >> 31);
}

export void random_walk(uniform int begin, uniform int end, uniform int distances[],
                        uniform int steps) {
    foreach (i = begin ... end) {
        uint64 state = i;
        int x = 0, y = 0;
        for (uniform int step = 0; step < steps; step++) {
            state += 0x9e3779b97f4a7c15ull;
            int way = split_mix(state) >> 62;
            if (way == 0) x++;
            else if (way == 1) x--;
            else if (way == 2) y++;
            else y--;
        }
        distances[i] = x * x + y * y;
    }
}
