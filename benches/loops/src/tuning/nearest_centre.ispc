struct Point { float x, y, z; };

export void nearest_centre(uniform int begin, uniform int end, uniform uint32 labels[],
                           const uniform Point points[], uniform int points_len,
                           const uniform Point centres[], uniform int centres_len) {
    foreach (i = begin ... end) {
        Point point = points[i];
        float least = floatbits(0x7f800000);
        int nearest = 0;
        for (uniform int k = 0; k < centres_len; k++) {
            float dx = point.x - centres[k].x, dy = point.y - centres[k].y, dz = point.z - centres[k].z;
            float distance = dx * dx + dy * dy + dz * dz;
            if (distance < least) {
                nearest = k;
                least = distance;
            }
        }
        labels[i] = nearest;
    }
}
