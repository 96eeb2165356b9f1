export void bilinear_zoom(uniform int begin, uniform int end, uniform float large[],
                          const uniform float small[], uniform int small_len, uniform int side,
                          uniform int width, uniform int height) {
    for (uniform int y = begin; y < end; y++) {
        uniform float v = (uniform float)y * side / height;
        uniform int top = (uniform int)v;
        uniform int bottom = min(top + 1, side - 1);
        uniform float down = v - top;
        foreach (x = 0 ... width) {
            float u = (float)x * side / width;
            int left = (int)u;
            int right = min(left + 1, side - 1);
            float across = u - left;
            float upper = small[top * side + left] * (1 - across) + small[top * side + right] * across;
            float lower = small[bottom * side + left] * (1 - across) + small[bottom * side + right] * across;
            large[y * width + x] = upper * (1 - down) + lower * down;
        }
    }
}
