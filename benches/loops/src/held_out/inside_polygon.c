typedef struct { float x, y; } Corner;

KERNEL inside_polygon(int n, uint8_t *restrict are_inside, const Corner *points, int points_len,
                      const Corner *polygon, int polygon_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float x = points[i].x, y = points[i].y;
        int is_inside = 0;
        for (int k = 0, before = polygon_len - 1; k < polygon_len; before = k++) {
            Corner corner = polygon[k], previous = polygon[before];
            if ((corner.y > y) != (previous.y > y)) {
                float share = (y - corner.y) / (previous.y - corner.y);
                is_inside ^= x < corner.x + share * (previous.x - corner.x);
            }
        }
        are_inside[i] = is_inside;
    }
}
