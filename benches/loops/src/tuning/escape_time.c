KERNEL escape_time(int n, uint32_t *restrict counts, int width, int height, uint32_t limit) {
#pragma omp parallel for schedule(dynamic)
    FOR_Y(row, height)
#pragma omp simd
        FOR_X(column, width) {
            float x = (float)column / width * 3.0f - 1.5f, y = (float)row / height * 2.0f - 1.0f;
            uint32_t count = 0;
            for (; count < limit && x * x + y * y <= 4.0f; count++) {
                float next = x * x - y * y - 0.8f;
                y = 2.0f * x * y + 0.156f;
                x = next;
            }
            counts[row * width + column] = count;
        }
}
