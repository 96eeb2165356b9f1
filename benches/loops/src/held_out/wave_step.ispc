export void wave_step(uniform int begin, uniform int end, uniform double next[],
                      const uniform double now[], uniform int now_len,
                      const uniform double before[], uniform int before_len,
                      uniform int width, uniform int height) {
    for (uniform int y = begin; y < end; y++) {
        uniform int row = y * width, up = max(y - 1, 0) * width, down = min(y + 1, height - 1) * width;
        foreach (x = 0 ... width) {
            double across = now[row + max(x - 1, 0)] + now[row + min(x + 1, width - 1)];
            double laplacian = across + (now[up + x] + now[down + x]) - 4 * now[row + x];
            next[row + x] = 2 * now[row + x] - before[row + x] + 0.25d * laplacian;
        }
    }
}
