struct Atom { float position[3]; uint32 kind; };
struct Kind { float radius, charge, hydrophobicity; };
struct Pose { float angles[3], shift[3]; };

static inline float pair_energy(float distance, uniform Kind a, uniform Kind b) {
    const uniform float hardness = 38.0f, charge_reach = 4.0f, contact_reach = 2.0f;
    float gap = distance - (a.radius + b.radius);
    float apart = max(gap, 0.0f), energy = 0;
    if (gap < 0) energy -= hardness * gap;
    if (gap < charge_reach) energy += a.charge * b.charge * (1.0f - apart / charge_reach);
    if (a.hydrophobicity > 0 && b.hydrophobicity > 0)
        if (gap < contact_reach) energy -= (a.hydrophobicity + b.hydrophobicity) * (1.0f - apart / contact_reach);
    return energy;
}

export void docking(uniform int begin, uniform int end, uniform float energies[],
                    const uniform Pose poses[], uniform int poses_len,
                    const uniform Atom ligand[], uniform int ligand_len,
                    const uniform Atom protein[], uniform int protein_len,
                    const uniform Kind kinds[], uniform int kinds_len) {
    foreach (i = begin ... end) {
        Pose pose = poses[i];
        float sx = sin(pose.angles[0]), cx = cos(pose.angles[0]);
        float sy = sin(pose.angles[1]), cy = cos(pose.angles[1]);
        float sz = sin(pose.angles[2]), cz = cos(pose.angles[2]);
        float matrix[3][3] = {
            {cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz},
            {cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz},
            {-sy, sx * cy, cx * cy},
        };
        float total = 0;
        for (uniform int l = 0; l < ligand_len; l++) {
            uniform float x = ligand[l].position[0], y = ligand[l].position[1], z = ligand[l].position[2];
            float moved[3];
            for (uniform int axis = 0; axis < 3; axis++)
                moved[axis] = pose.shift[axis] + (matrix[axis][0] * x + matrix[axis][1] * y + matrix[axis][2] * z);
            uniform Kind kind = kinds[ligand[l].kind];
            for (uniform int p = 0; p < protein_len; p++) {
                float dx = moved[0] - protein[p].position[0];
                float dy = moved[1] - protein[p].position[1];
                float dz = moved[2] - protein[p].position[2];
                total += pair_energy(sqrt(dx * dx + dy * dy + dz * dz), kind, kinds[protein[p].kind]);
            }
        }
        energies[i] = total;
    }
}
