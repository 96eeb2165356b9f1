typedef struct { float x, y; } Knot;

HELPER float interpolate(const Knot *curve, int len, float x) {
    int above = 0;
    while (above < len && x >= curve[above].x) above++;
    if (above == 0) return curve[0].y;
    if (above == len) return curve[len - 1].y;
    Knot low = curve[above - 1], high = curve[above];
    return low.y + (x - low.x) / (high.x - low.x) * (high.y - low.y);
}

KERNEL piecewise_linear(int n, float *restrict values, const float *readings, int readings_len,
                        const Knot *curve, int curve_len) {
#pragma omp parallel for simd
    FOR_X(i, n) values[i] = interpolate(curve, curve_len, readings[i]);
}
