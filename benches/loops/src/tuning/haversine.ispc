struct Place { double latitude, longitude; };

static inline double radians(double degrees) { return degrees * (3.141592653589793d / 180); }

static inline double half_versine(double degrees) {
    double sine = sin(radians(degrees) / 2);
    return sine * sine;
}

export void haversine(uniform int begin, uniform int end, uniform double lengths[],
                      const uniform Place from[], uniform int from_len,
                      const uniform Place to[], uniform int to_len) {
    foreach (i = begin ... end) {
        Place a = from[i], b = to[i];
        double cosines = cos(radians(a.latitude)) * cos(radians(b.latitude));
        double h = half_versine(b.latitude - a.latitude) + cosines * half_versine(b.longitude - a.longitude);
        lengths[i] = 2 * 6371.0d * asin(sqrt(h));
    }
}
