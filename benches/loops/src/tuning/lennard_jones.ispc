struct Triple { double x, y, z; };

export void lennard_jones(uniform int begin, uniform int end, uniform Triple forces[],
                          const uniform Triple positions[], uniform int positions_len,
                          const uniform int starts[], uniform int starts_len,
                          const uniform int neighbours[], uniform int neighbours_len, uniform double cutoff) {
    foreach (i = begin ... end) {
        Triple here = positions[i], force = {0, 0, 0};
        int last = starts[i + 1];
        for (int k = starts[i]; k < last; k++) {
            Triple there = positions[neighbours[k]];
            double dx = here.x - there.x, dy = here.y - there.y, dz = here.z - there.z;
            double square = dx * dx + dy * dy + dz * dz;
            if (square < cutoff * cutoff) {
                double inverse = 1 / square;
                double sixth = inverse * inverse * inverse;
                double scale = 48 * sixth * (sixth - 0.5d) * inverse;
                force.x += scale * dx;
                force.y += scale * dy;
                force.z += scale * dz;
            }
        }
        forces[i] = force;
    }
}
