typedef struct { float position[3]; uint32_t kind; } Atom;
typedef struct { float radius, charge, hydrophobicity; } Kind;
typedef struct { float angles[3], shift[3]; } Pose;

HELPER float pair_energy(float distance, Kind a, Kind b) {
    const float hardness = 38.0f, charge_reach = 4.0f, contact_reach = 2.0f;
    float gap = distance - (a.radius + b.radius), apart = gap > 0 ? gap : 0, energy = 0;
    if (gap < 0) energy -= hardness * gap;
    if (gap < charge_reach) energy += a.charge * b.charge * (1.0f - apart / charge_reach);
    if (gap < contact_reach && a.hydrophobicity > 0 && b.hydrophobicity > 0)
        energy -= (a.hydrophobicity + b.hydrophobicity) * (1.0f - apart / contact_reach);
    return energy;
}

KERNEL docking(int n, float *restrict energies, const Pose *poses, int poses_len, const Atom *ligand,
               int ligand_len, const Atom *protein, int protein_len, const Kind *kinds, int kinds_len) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        const Pose *pose = &poses[i];
        float sx = sinf(pose->angles[0]), cx = cosf(pose->angles[0]);
        float sy = sinf(pose->angles[1]), cy = cosf(pose->angles[1]);
        float sz = sinf(pose->angles[2]), cz = cosf(pose->angles[2]);
        float matrix[3][3] = {
            {cy * cz, sx * sy * cz - cx * sz, cx * sy * cz + sx * sz},
            {cy * sz, sx * sy * sz + cx * cz, cx * sy * sz - sx * cz},
            {-sy, sx * cy, cx * cy},
        };
        float total = 0;
        for (int l = 0; l < ligand_len; l++) {
            float x = ligand[l].position[0], y = ligand[l].position[1], z = ligand[l].position[2], moved[3];
            for (int axis = 0; axis < 3; axis++)
                moved[axis] = pose->shift[axis] + (matrix[axis][0] * x + matrix[axis][1] * y + matrix[axis][2] * z);
            Kind kind = kinds[ligand[l].kind];
            for (int p = 0; p < protein_len; p++) {
                float dx = moved[0] - protein[p].position[0];
                float dy = moved[1] - protein[p].position[1];
                float dz = moved[2] - protein[p].position[2];
                total += pair_energy(sqrtf(dx * dx + dy * dy + dz * dz), kind, kinds[protein[p].kind]);
            }
        }
        energies[i] = total;
    }
}
