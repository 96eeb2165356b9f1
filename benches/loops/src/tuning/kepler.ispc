struct Orbit { double semi_major_axis, eccentricity, mean_anomaly; };

static inline double eccentric_anomaly(double mean_anomaly, double eccentricity) {
    double anomaly = eccentricity < 0.8d ? mean_anomaly : 3.141592653589793d;
    while (true) {
        double error = anomaly - eccentricity * sin(anomaly) - mean_anomaly;
        if (abs(error) < 1d-12) break;
        anomaly -= error / (1 - eccentricity * cos(anomaly));
    }
    return anomaly;
}

export void kepler(uniform int begin, uniform int end, uniform double distances[],
                   const uniform Orbit orbits[], uniform int orbits_len) {
    foreach (i = begin ... end) {
        Orbit orbit = orbits[i];
        double anomaly = eccentric_anomaly(orbit.mean_anomaly, orbit.eccentricity);
        distances[i] = orbit.semi_major_axis * (1 - orbit.eccentricity * cos(anomaly));
    }
}
