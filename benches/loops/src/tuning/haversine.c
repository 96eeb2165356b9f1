typedef struct { double latitude, longitude; } Place;

static inline double radians(double degrees) { return degrees * (M_PI / 180); }

static inline double half_versine(double degrees) {
    double sine = sin(radians(degrees) / 2);
    return sine * sine;
}

void haversine(int n, double *restrict lengths, const Place *from, int from_len, const Place *to, int to_len) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        double cosines = cos(radians(from[i].latitude)) * cos(radians(to[i].latitude));
        double h = half_versine(to[i].latitude - from[i].latitude)
                 + cosines * half_versine(to[i].longitude - from[i].longitude);
        lengths[i] = 2 * 6371.0 * asin(sqrt(h));
    }
}
