#define FAR 1e30f

typedef struct {
    float3 origin;
    float3 direction;
    float3 inverse;  // 1 / direction, or very large where that is 0.
} Ray;

// The nearest hit so far, and what the search has cost.
typedef struct {
    float t;
    float3 normal;
    int tests;
    int steps;
} Hit;

float reciprocal(float x) {
    return x == 0.0f ? 1e20f : 1.0f / x;
}

Ray load_ray(__global const float* rays, int pixel) {
    float3 d = vload3(2 * pixel + 1, rays);
    Ray ray = {vload3(2 * pixel, rays), d, (float3)(reciprocal(d.x), reciprocal(d.y), reciprocal(d.z))};
    return ray;
}

// Stores the depth, and for the pictures a brightness and the two costs.
void store(Hit hit, int pixel, __global float* depth, __global float* view) {
    float light = fabs(dot(hit.normal, (float3)(0.6f, -0.3f, 0.74f)));
    depth[pixel] = hit.t < FAR ? hit.t : 0.0f;
    view[3 * pixel] = hit.t < FAR ? 0.15f + 0.85f * light * rsqrt(dot(hit.normal, hit.normal)) : 0.0f;
    view[3 * pixel + 1] = hit.tests;
    view[3 * pixel + 2] = hit.steps;
}

// Makes this triangle the hit, if the ray meets it sooner.
void test_triangle(Ray ray, __global const float* triangles, int index, Hit* hit) {
    float3 a = vload3(3 * index, triangles);
    float3 e = vload3(3 * index + 1, triangles) - a;
    float3 f = vload3(3 * index + 2, triangles) - a;
    hit->tests++;
    // BEGIN SOLUTION: Solve for t, u and v. For a nearer hit, set its t, and its normal to cross(e, f).
    float3 s = ray.origin - a;
    float3 p = cross(ray.direction, f);
    float3 q = cross(s, e);
    float determinant = dot(e, p);
    if (determinant == 0.0f) {
        return;
    }
    float scale = 1.0f / determinant;
    float t = dot(f, q) * scale;
    float u = dot(s, p) * scale;
    float v = dot(ray.direction, q) * scale;
    if (u >= 0.0f && v >= 0.0f && u + v <= 1.0f && t > 0.0f && t < hit->t) {
        hit->t = t;
        hit->normal = cross(e, f);
    }
    // END SOLUTION
}

// Launched with work-groups of 8 x 8 work-items, enough to cover the picture.
__kernel void trace(__global const float* rays, __global const float* triangles, __global float* depth,
                    __global float* view, int width, int height, int count) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, (float3)(0.0f, 0.0f, 0.0f), 0, 0};
    // BEGIN SOLUTION: Test each of the count triangles.
    for (int index = 0; index < count; index++) {
        test_triangle(ray, triangles, index, &hit);
    }
    // END SOLUTION
    store(hit, row * width + column, depth, view);
}
