struct Vec3 { float x, y, z; };
struct Sphere { Vec3 centre; float radius; Vec3 colour; float shine; };

static inline Vec3 vec3(float x, float y, float z) {
    Vec3 made = {x, y, z};
    return made;
}

static inline Vec3 operator+(Vec3 a, Vec3 b) { return vec3(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec3 operator-(Vec3 a, Vec3 b) { return vec3(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec3 operator*(Vec3 a, float scale) { return vec3(a.x * scale, a.y * scale, a.z * scale); }
static inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline Vec3 normalized(Vec3 a) { return a * (1.0f / sqrt(dot(a, a))); }

static const uniform float MISS = 1e30f;

static inline float intersect(const uniform Sphere &sphere, Vec3 origin, Vec3 direction) {
    Vec3 offset = vec3(sphere.centre.x, sphere.centre.y, sphere.centre.z) - origin;
    float along = dot(offset, direction), distance = MISS;
    float discriminant = along * along - dot(offset, offset) + sphere.radius * sphere.radius;
    cif (discriminant >= 0) {
        float near = along - sqrt(discriminant);
        if (near > 0.001f) distance = near;
    }
    return distance;
}

static inline Vec3 trace(const uniform Sphere spheres[], uniform int count, Vec3 origin, Vec3 direction) {
    Vec3 sky = {0.5f, 0.7f, 1.0f}, to_sun = {0.48f, 0.8f, -0.36f}, colour = {0, 0, 0};
    float weight = 1;
    for (uniform int bounce = 0; bounce < 3; bounce++) {
        int first = -1;
        float least = MISS;
        for (uniform int k = 0; k < count; k++) {
            float distance = intersect(spheres[k], origin, direction);
            if (distance < least) {
                first = k;
                least = distance;
            }
        }
        if (first < 0) {
            colour = colour + sky * weight;
            break;
        }
        Sphere sphere = spheres[first];
        origin = origin + direction * least;
        Vec3 normal = normalized(origin - sphere.centre);
        float light = 0.1f + max(dot(normal, to_sun), 0.0f);
        for (uniform int k = 0; k < count; k++)
            if (intersect(spheres[k], origin, to_sun) < MISS) light = 0.1f;
        colour = colour + sphere.colour * (weight * light * (1.0f - sphere.shine));
        weight *= sphere.shine;
        direction = direction - normal * (2.0f * dot(direction, normal));
    }
    return colour;
}

export void ray_tracer(uniform int begin, uniform int end, uniform Vec3 image[],
                       const uniform Sphere spheres[], uniform int spheres_len,
                       uniform int width, uniform int height) {
    for (uniform int row = begin; row < end; row++)
        foreach (column = 0 ... width) {
            Vec3 ray = vec3((column - 0.5f * width) / height, 0.5f - (uniform float)row / height, 1);
            image[row * width + column] = trace(spheres, spheres_len, vec3(0, 0, 0), normalized(ray));
        }
}
