static inline uint32 steps_to_root(float re, float im) {
    int step = 0;
    for (; step < 50; step++) {
        float re2 = re * re - im * im, im2 = 2 * re * im;
        float error_re = re2 * re - im2 * im - 1, error_im = re2 * im + im2 * re;
        if (error_re * error_re + error_im * error_im < 1e-8f) break;
        float scale = 1 / (3 * (re2 * re2 + im2 * im2));
        re -= (error_re * re2 + error_im * im2) * scale;
        im -= (error_im * re2 - error_re * im2) * scale;
    }
    return step;
}

export void newton_basins(uniform int begin, uniform int end, uniform uint32 steps[],
                          uniform int width, uniform int height) {
    for (uniform int y = begin; y < end; y++)
        foreach (x = 0 ... width) {
            float re = (x + 0.25f) / width * 4 - 2, im = (y + 0.25f) / height * 4 - 2;
            steps[y * width + x] = steps_to_root(re, im);
        }
}
