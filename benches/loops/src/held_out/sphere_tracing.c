HELPER float scene_distance(float x, float y, float z) {
    float around = sqrtf(x * x + y * y) - 0.8f;
    float ring = sqrtf(around * around + z * z) - 0.25f, ground = y + 1.05f;
    return ring < ground ? ring : ground;
}

KERNEL sphere_tracing(int n, float *restrict depths, int width, int height) {
#pragma omp parallel for schedule(dynamic)
    FOR_Y(y, height) {
#pragma omp simd
        FOR_X(x, width) {
            float u = (float)x / width - 0.5f, v = 0.5f - (float)y / height;
            float length = sqrtf(u * u + v * v + 1);
            float dx = u / length, dy = v / length, dz = 1 / length, depth = 0;
            for (int step = 0; step < 64; step++) {
                float distance = scene_distance(dx * depth, dy * depth, dz * depth - 3);
                if (distance < 0.001f || depth > 20) break;
                depth += distance;
            }
            depths[y * width + x] = depth;
        }
    }
}
