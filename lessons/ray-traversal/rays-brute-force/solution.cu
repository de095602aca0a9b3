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

__device__ float3 operator-(float3 a, float3 b) {
    return make_float3(a.x - b.x, a.y - b.y, a.z - b.z);
}

__device__ float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__device__ float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Vector number i of an array of them.
__device__ float3 load3(int i, const float* from) {
    return make_float3(from[3 * i], from[3 * i + 1], from[3 * i + 2]);
}

__device__ float reciprocal(float x) {
    return x == 0.0f ? 1e20f : 1.0f / x;
}

__device__ Ray load_ray(const float* rays, int pixel) {
    float3 d = load3(2 * pixel + 1, rays);
    Ray ray = {load3(2 * pixel, rays), d, make_float3(reciprocal(d.x), reciprocal(d.y), reciprocal(d.z))};
    return ray;
}

// Stores the depth, and for the pictures a brightness and the two costs.
__device__ void store(Hit hit, int pixel, float* depth, float* view) {
    float light = fabsf(dot(hit.normal, make_float3(0.6f, -0.3f, 0.74f)));
    depth[pixel] = hit.t < FAR ? hit.t : 0.0f;
    view[3 * pixel] = hit.t < FAR ? 0.15f + 0.85f * light * rsqrtf(dot(hit.normal, hit.normal)) : 0.0f;
    view[3 * pixel + 1] = hit.tests;
    view[3 * pixel + 2] = hit.steps;
}

// Makes this triangle the hit, if the ray meets it sooner.
__device__ void test_triangle(Ray ray, const float* triangles, int index, Hit* hit) {
    float3 a = load3(3 * index, triangles);
    float3 e = load3(3 * index + 1, triangles) - a;
    float3 f = load3(3 * index + 2, triangles) - a;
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

// Launched with blocks of 8 x 8 threads, enough to cover the picture.
__global__ void trace(const float* rays, const float* triangles, float* depth, float* view, int width,
                      int height, int count) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, make_float3(0.0f, 0.0f, 0.0f), 0, 0};
    // BEGIN SOLUTION: Test each of the count triangles.
    for (int index = 0; index < count; index++) {
        test_triangle(ray, triangles, index, &hit);
    }
    // END SOLUTION
    store(hit, row * width + column, depth, view);
}
