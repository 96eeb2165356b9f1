struct Vector { float x, y, z; };
struct Segment { Vector middle, span; };

export void biot_savart(uniform int begin, uniform int end, uniform Vector fields[],
                        const uniform Vector probes[], uniform int probes_len,
                        const uniform Segment wire[], uniform int wire_len, uniform float current) {
    foreach (i = begin ... end) {
        Vector probe = probes[i], field = {0, 0, 0};
        for (uniform int k = 0; k < wire_len; k++) {
            uniform Vector middle = wire[k].middle, span = wire[k].span;
            float dx = probe.x - middle.x, dy = probe.y - middle.y, dz = probe.z - middle.z;
            float distance = sqrt(dx * dx + dy * dy + dz * dz);
            float scale = 1e-7f * current / (distance * distance * distance);
            field.x += scale * (span.y * dz - span.z * dy);
            field.y += scale * (span.z * dx - span.x * dz);
            field.z += scale * (span.x * dy - span.y * dx);
        }
        fields[i] = field;
    }
}
