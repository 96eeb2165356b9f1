typedef struct { float x, y, z; } Vector;
typedef struct { Vector middle, span; } Segment;

KERNEL biot_savart(int n, Vector *restrict fields, const Vector *probes, int probes_len,
                   const Segment *wire, int wire_len, float current) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float x = probes[i].x, y = probes[i].y, z = probes[i].z;
        float field_x = 0, field_y = 0, field_z = 0;
        for (int k = 0; k < wire_len; k++) {
            const Vector *middle = &wire[k].middle, *span = &wire[k].span;
            float dx = x - middle->x, dy = y - middle->y, dz = z - middle->z;
            float distance = sqrtf(dx * dx + dy * dy + dz * dz);
            float scale = 1e-7f * current / (distance * distance * distance);
            field_x += scale * (span->y * dz - span->z * dy);
            field_y += scale * (span->z * dx - span->x * dz);
            field_z += scale * (span->x * dy - span->y * dx);
        }
        fields[i].x = field_x;
        fields[i].y = field_y;
        fields[i].z = field_z;
    }
}
