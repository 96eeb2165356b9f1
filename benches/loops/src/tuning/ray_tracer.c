typedef struct { float x, y, z; } Vec3;
typedef struct { Vec3 centre; float radius; Vec3 colour; float shine; } Sphere;

HELPER Vec3 plus(Vec3 a, Vec3 b) { return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
HELPER Vec3 minus(Vec3 a, Vec3 b) { return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
HELPER Vec3 times(Vec3 a, float scale) { return (Vec3){a.x * scale, a.y * scale, a.z * scale}; }
HELPER float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HELPER Vec3 normalized(Vec3 a) { return times(a, 1.0f / sqrtf(dot(a, a))); }

// A miss is infinitely far.
HELPER float intersect(const Sphere *sphere, Vec3 origin, Vec3 direction) {
    Vec3 offset = minus(sphere->centre, origin);
    float along = dot(offset, direction);
    float discriminant = along * along - dot(offset, offset) + sphere->radius * sphere->radius;
    if (discriminant < 0) return INFINITY;
    float distance = along - sqrtf(discriminant);
    return distance > 0.001f ? distance : INFINITY;
}

HELPER Vec3 trace(const Sphere *spheres, int count, Vec3 origin, Vec3 direction) {
    const Vec3 sky = {0.5f, 0.7f, 1.0f}, to_sun = {0.48f, 0.8f, -0.36f};
    Vec3 colour = {0, 0, 0};
    float weight = 1;
    for (int bounce = 0; bounce < 3; bounce++) {
        int first = -1;
        float least = INFINITY;
        for (int k = 0; k < count; k++) {
            float distance = intersect(&spheres[k], origin, direction);
            if (distance < least) first = k, least = distance;
        }
        if (first < 0) return plus(colour, times(sky, weight));
        const Sphere *sphere = &spheres[first];
        origin = plus(origin, times(direction, least));
        Vec3 normal = normalized(minus(origin, sphere->centre));
        bool is_shaded = false;
        for (int k = 0; k < count && !is_shaded; k++) is_shaded = intersect(&spheres[k], origin, to_sun) < INFINITY;
        float facing = dot(normal, to_sun), light = is_shaded || facing < 0 ? 0.1f : 0.1f + facing;
        colour = plus(colour, times(sphere->colour, weight * light * (1.0f - sphere->shine)));
        weight *= sphere->shine;
        direction = minus(direction, times(normal, 2.0f * dot(direction, normal)));
    }
    return colour;
}

KERNEL ray_tracer(int n, Vec3 *restrict image, const Sphere *spheres, int spheres_len, int width, int height) {
#pragma omp parallel for schedule(dynamic)
    FOR_Y(row, height)
#pragma omp simd
        FOR_X(column, width) {
            Vec3 origin = {0, 0, 0}, ray = {(column - 0.5f * width) / height, 0.5f - (float)row / height, 1};
            image[row * width + column] = trace(spheres, spheres_len, origin, normalized(ray));
        }
}
