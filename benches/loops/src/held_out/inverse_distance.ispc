struct Sample { double x, y, value; };

export void inverse_distance(uniform int begin, uniform int end, uniform double estimates[],
                             const uniform Sample probes[], uniform int probes_len,
                             const uniform Sample samples[], uniform int samples_len) {
    foreach (i = begin ... end) {
        double x = probes[i].x, y = probes[i].y, weighted = 0, weights = 0;
        for (uniform int k = 0; k < samples_len; k++) {
            double dx = x - samples[k].x, dy = y - samples[k].y;
            double weight = 1 / (dx * dx + dy * dy + 1d-9);
            weighted += weight * samples[k].value;
            weights += weight;
        }
        estimates[i] = weighted / weights;
    }
}
