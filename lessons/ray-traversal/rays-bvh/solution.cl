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
float2 clip(Ray ray, float3 low, float3 high) {
    float3 a = (low - ray.origin) * ray.inverse;
    float3 b = (high - ray.origin) * ray.inverse;
    float enter = fmax(fmax(fmin(a.x, b.x), fmin(a.y, b.y)), fmin(a.z, b.z));
    float leave = fmin(fmin(fmax(a.x, b.x), fmax(a.y, b.y)), fmax(a.z, b.z));
    return (float2)(fmax(enter, 0.0f), leave);
}

// Where the ray enters box number i, or FAR if it never does.
float box_entry(Ray ray, __global const float* boxes, int i) {
    float2 span = clip(ray, vload3(2 * i, boxes), vload3(2 * i + 1, boxes));
    return span.x <= span.y ? span.x : FAR;
}

// Launched with work-groups of 8 x 8 work-items, enough to cover the picture.
__kernel void trace(__global const float* rays, __global const float* triangles,
                    __global const float* boxes, __global const int* links, __global float* depth,
                    __global float* view, int width, int height) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, (float3)(0.0f, 0.0f, 0.0f), 0, 0};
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
            entries[size] = fmax(a, b);
            nodes[size + 1] = first + nearer;
            entries[size + 1] = fmin(a, b);
            size += 2;
        }
    }
    // END SOLUTION
    store(hit, row * width + column, depth, view);
}
