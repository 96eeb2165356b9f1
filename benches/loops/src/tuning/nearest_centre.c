typedef struct { float x, y, z; } Point;

KERNEL nearest_centre(int n, uint32_t *restrict labels, const Point *points, int points_len,
                      const Point *centres, int centres_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float x = points[i].x, y = points[i].y, z = points[i].z, least = INFINITY;
        int nearest = 0;
        for (int k = 0; k < centres_len; k++) {
            float dx = x - centres[k].x, dy = y - centres[k].y, dz = z - centres[k].z;
            float distance = dx * dx + dy * dy + dz * dz;
            if (distance < least) nearest = k, least = distance;
        }
        labels[i] = nearest;
    }
}
