struct Mixture { float u, v; };

export void gray_scott(uniform int begin, uniform int end, uniform Mixture next[],
                       const uniform Mixture grid[], uniform int grid_len,
                       uniform int width, uniform int height, uniform float feed, uniform float kill) {
    for (uniform int y = begin; y < end; y++) {
        uniform int row = y * width;
        uniform int above = (y == 0 ? height - 1 : y - 1) * width;
        uniform int below = (y == height - 1 ? 0 : y + 1) * width;
        foreach (x = 0 ... width) {
            Mixture here = grid[row + x], up = grid[above + x], down = grid[below + x];
            Mixture left = grid[row + (x == 0 ? width - 1 : x - 1)];
            Mixture right = grid[row + (x == width - 1 ? 0 : x + 1)];
            float u = here.u, v = here.v;
            float laplacian_u = left.u + right.u + up.u + down.u - 4 * u;
            float laplacian_v = left.v + right.v + up.v + down.v - 4 * v;
            float reaction = u * v * v;
            next[row + x].u = u + 0.16f * laplacian_u - reaction + feed * (1 - u);
            next[row + x].v = v + 0.08f * laplacian_v + reaction - (feed + kill) * v;
        }
    }
}
