// The parameters widen the bytes, whose own sum would wrap.
static inline int smoothed(int before, int middle, int after) { return before + 2 * middle + after; }

export void sobel(uniform int begin, uniform int end, uniform uint8 edges[],
                  const uniform uint8 image[], uniform int image_len, uniform int width, uniform int height) {
    for (uniform int y = begin; y < end; y++) {
        uniform int up = (y - 1) * width, row = y * width, down = (y + 1) * width;
        if (y == 0 || y == height - 1) {
            foreach (x = 0 ... width) edges[row + x] = 0;
            continue;
        }
        edges[row] = edges[row + width - 1] = 0;
        foreach (x = 1 ... width - 1) {
            int left = smoothed(image[up + x - 1], image[row + x - 1], image[down + x - 1]);
            int right = smoothed(image[up + x + 1], image[row + x + 1], image[down + x + 1]);
            int top = smoothed(image[up + x - 1], image[up + x], image[up + x + 1]);
            int bottom = smoothed(image[down + x - 1], image[down + x], image[down + x + 1]);
            float square = (right - left) * (right - left) + (bottom - top) * (bottom - top);
            edges[row + x] = (int)min(sqrt(square), 255.0f);
        }
    }
}
