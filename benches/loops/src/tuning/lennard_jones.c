typedef struct { double x, y, z; } Triple;

KERNEL lennard_jones(int n, Triple *restrict forces, const Triple *positions, int positions_len,
                     const int *starts, int starts_len, const int *neighbours, int neighbours_len, double cutoff) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        Triple here = positions[i], force = {0, 0, 0};
        for (int k = starts[i]; k < starts[i + 1]; k++) {
            Triple there = positions[neighbours[k]];
            double dx = here.x - there.x, dy = here.y - there.y, dz = here.z - there.z;
            double square = dx * dx + dy * dy + dz * dz;
            if (square >= cutoff * cutoff) continue;
            double inverse = 1 / square, sixth = inverse * inverse * inverse;
            double scale = 48 * sixth * (sixth - 0.5) * inverse;
            force.x += scale * dx;
            force.y += scale * dy;
            force.z += scale * dz;
        }
        forces[i] = force;
    }
}
