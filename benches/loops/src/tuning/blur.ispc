export void blur(uniform int begin, uniform int end, uniform float out[],
                 const uniform float image[], uniform int image_len,
                 const uniform float weights[], uniform int weights_len,
                 uniform int width, uniform int height) {
    // On the widest targets a bare 0 has 8 bits, which makes `clamp` ambiguous.
    const uniform int first = 0;
    for (uniform int y = begin; y < end; y++)
        foreach (x = 0 ... width) {
            float sum = 0;
            for (uniform int dy = 0; dy < 5; dy++)
                for (uniform int dx = 0; dx < 5; dx++) {
                    uniform int row = clamp(y + dy - 2, first, height - 1);
                    int column = clamp(x + dx - 2, first, width - 1);
                    sum += weights[dy * 5 + dx] * image[row * width + column];
                }
            out[y * width + x] = sum;
        }
}
