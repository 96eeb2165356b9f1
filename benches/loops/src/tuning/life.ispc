export void life(uniform int begin, uniform int end, uniform uint8 next[],
                 const uniform uint8 cells[], uniform int cells_len, uniform int width, uniform int height) {
    for (uniform int y = begin; y < end; y++) {
        const uniform uint8 *uniform up = cells + (y + height - 1) % height * width;
        const uniform uint8 *uniform row = cells + y * width;
        const uniform uint8 *uniform down = cells + (y + 1) % height * width;
        foreach (x = 0 ... width) {
            // A remainder would be computed one lane at a time.
            int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
            uint8 neighbours = up[left] + up[x] + up[right] + row[left] + row[right] + down[left] + down[x] + down[right];
            uint8 cell = row[x];
            next[y * width + x] = neighbours == 3 || (neighbours == 2 && cell == 1) ? 1 : 0;
        }
    }
}
