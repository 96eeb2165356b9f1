KERNEL bilinear_zoom(int n, float *restrict large, const float *small, int small_len, int side, int width,
                     int height) {
#pragma omp parallel for
    FOR_Y(y, height) {
        float v = (float)y * side / height;
        int top = (int)v, bottom = top + 1 < side ? top + 1 : side - 1;
        float down = v - top;
#pragma omp simd
        FOR_X(x, width) {
            float u = (float)x * side / width;
            int left = (int)u, right = left + 1 < side ? left + 1 : side - 1;
            float across = u - left;
            float upper = small[top * side + left] * (1 - across) + small[top * side + right] * across;
            float lower = small[bottom * side + left] * (1 - across) + small[bottom * side + right] * across;
            large[y * width + x] = upper * (1 - down) + lower * down;
        }
    }
}
