export void escape_time(uniform int begin, uniform int end, uniform int counts[],
                        uniform int width, uniform int height, uniform int limit) {
    for (uniform int row = begin; row < end; row++)
        foreach (column = 0 ... width) {
            float x = (float)column / width * 3.0f - 1.5f, y = (uniform float)row / height * 2.0f - 1.0f;
            int count = 0;
            for (; count < limit; count++) {
                if (x * x + y * y > 4.0f) break;
                float next_x = x * x - y * y - 0.8f, next_y = 2.0f * x * y + 0.156f;
                // As in ISPC's own Mandelbrot example, lanes that are done keep computing.
                unmasked {
                    x = next_x;
                    y = next_y;
                }
            }
            counts[row * width + column] = count;
        }
}
