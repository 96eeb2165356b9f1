typedef struct { double semi_major_axis, eccentricity, mean_anomaly; } Orbit;

HELPER double eccentric_anomaly(double mean_anomaly, double eccentricity) {
    double anomaly = eccentricity < 0.8 ? mean_anomaly : M_PI;
    while (true) {
        double error = anomaly - eccentricity * sin(anomaly) - mean_anomaly;
        if (fabs(error) < 1e-12) return anomaly;
        anomaly -= error / (1 - eccentricity * cos(anomaly));
    }
}

KERNEL kepler(int n, double *restrict distances, const Orbit *orbits, int orbits_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        double anomaly = eccentric_anomaly(orbits[i].mean_anomaly, orbits[i].eccentricity);
        distances[i] = orbits[i].semi_major_axis * (1 - orbits[i].eccentricity * cos(anomaly));
    }
}
