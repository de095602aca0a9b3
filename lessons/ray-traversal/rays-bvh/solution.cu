#define FAR 1e30f
#define STACK 32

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
}

// The ray is inside the box from t = x to t = y. It misses the box if x > y.
__device__ float2 clip(Ray ray, float3 low, float3 high) {
    float3 a = low - ray.origin;
    float3 b = high - ray.origin;
    a = make_float3(a.x * ray.inverse.x, a.y * ray.inverse.y, a.z * ray.inverse.z);
    b = make_float3(b.x * ray.inverse.x, b.y * ray.inverse.y, b.z * ray.inverse.z);
    float enter = fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fminf(a.z, b.z));
    float leave = fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fmaxf(a.z, b.z));
    return make_float2(fmaxf(enter, 0.0f), leave);
}

// Where the ray enters box number i, or FAR if it never does.
__device__ float box_entry(Ray ray, const float* boxes, int i) {
    float2 span = clip(ray, load3(2 * i, boxes), load3(2 * i + 1, boxes));
    return span.x <= span.y ? span.x : FAR;
}

// Launched with blocks of 8 x 8 threads, enough to cover the picture.
__global__ void trace(const float* rays, const float* triangles, const float* boxes, const int* links,
                      float* depth, float* view, int width, int height) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, make_float3(0.0f, 0.0f, 0.0f), 0, 0};
    // BEGIN SOLUTION: Search the tree from node 0, the nearer child first.
    // Nodes that are yet to be visited, and where the ray enters each.
    int nodes[STACK];
    float entries[STACK];
    nodes[0] = 0;
    entries[0] = box_entry(ray, boxes, 0);
    int size = 1;
    while (size > 0) {
        size--;
        // A box that is missed has the entry FAR, so this drops those too.
        if (entries[size] >= hit.t) {
            continue;
        }
        hit.steps++;
        int first = links[2 * nodes[size]];
        int count = links[2 * nodes[size] + 1];
        if (count > 0) {
            for (int index = first; index < first + count; index++) {
                test_triangle(ray, triangles, index, &hit);
            }
        } else {
            float a = box_entry(ray, boxes, first);
            float b = box_entry(ray, boxes, first + 1);
            int nearer = a <= b ? 0 : 1;
            nodes[size] = first + 1 - nearer;
            entries[size] = fmaxf(a, b);
            nodes[size + 1] = first + nearer;
            entries[size + 1] = fminf(a, b);
            size += 2;
        }
    }
    // END SOLUTION
    store(hit, row * width + column, depth, view);
}
