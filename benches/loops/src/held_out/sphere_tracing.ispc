static inline float scene_distance(float x, float y, float z) {
    float around = sqrt(x * x + y * y) - 0.8f;
    return min(sqrt(around * around + z * z) - 0.25f, y + 1.05f);
}

export void sphere_tracing(uniform int begin, uniform int end, uniform float depths[],
                           uniform int width, uniform int height) {
    for (uniform int y = begin; y < end; y++)
        foreach (x = 0 ... width) {
            float u = (float)x / width - 0.5f, v = 0.5f - (uniform float)y / height;
            float length = sqrt(u * u + v * v + 1);
            float dx = u / length, dy = v / length, dz = 1 / length, depth = 0;
            for (uniform int step = 0; step < 64; step++) {
                float distance = scene_distance(dx * depth, dy * depth, dz * depth - 3);
                if (distance < 0.001f || depth > 20) break;
                depth += distance;
            }
            depths[y * width + x] = depth;
        }
}
