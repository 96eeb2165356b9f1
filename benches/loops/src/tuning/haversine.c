typedef struct { double latitude, longitude; } Place;

HELPER double radians(double degrees) { return degrees * (M_PI / 180); }

HELPER double half_versine(double degrees) {
    double sine = sin(radians(degrees) / 2);
    return sine * sine;
}

KERNEL haversine(int n, double *restrict lengths, const Place *from, int from_len, const Place *to, int to_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        double cosines = cos(radians(from[i].latitude)) * cos(radians(to[i].latitude));
        double h = half_versine(to[i].latitude - from[i].latitude)
                 + cosines * half_versine(to[i].longitude - from[i].longitude);
        lengths[i] = 2 * 6371.0 * asin(sqrt(h));
    }
}
