struct Knot { float x, y; };

static inline float interpolate(const uniform Knot curve[], uniform int len, float x) {
    // A uniform counter, so that the search gathers nothing.
    int above = len;
    for (uniform int k = 0; k < len; k++)
        if (x < curve[k].x) {
            above = k;
            break;
        }
    if (above == 0) return curve[0].y;
    if (above == len) return curve[len - 1].y;
    Knot low = curve[above - 1], high = curve[above];
    return low.y + (x - low.x) / (high.x - low.x) * (high.y - low.y);
}

export void piecewise_linear(uniform int begin, uniform int end, uniform float values[],
                             const uniform float readings[], uniform int readings_len,
                             const uniform Knot curve[], uniform int curve_len) {
    foreach (i = begin ... end) values[i] = interpolate(curve, curve_len, readings[i]);
}
