typedef struct { double x, y, value; } Sample;

KERNEL inverse_distance(int n, double *restrict estimates, const Sample *probes, int probes_len,
                        const Sample *samples, int samples_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        double weighted = 0, weights = 0;
        for (int k = 0; k < samples_len; k++) {
            double dx = probes[i].x - samples[k].x, dy = probes[i].y - samples[k].y;
            double weight = 1 / (dx * dx + dy * dy + 1e-9);
            weighted += weight * samples[k].value;
            weights += weight;
        }
        estimates[i] = weighted / weights;
    }
}
