#define FAR 1e30f
#define STACK 32
#define LEAF 3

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

// Tests the triangles that lists names, from start up to end.
void test_list(Ray ray, __global const float* triangles, __global const int* lists, int start, int end,
               Hit* hit) {
    for (int entry = start; entry < end; entry++) {
        test_triangle(ray, triangles, lists[entry], hit);
    }
}

// The ray meets a node's plane at t. It is on the side of near_node before that, and of far_node after.
typedef struct {
    float t;
    int near_node;
    int far_node;
} Split;

Split split_at(Ray ray, int axis, int lower_child, float plane) {
    float origin = axis == 0 ? ray.origin.x : axis == 1 ? ray.origin.y : ray.origin.z;
    float inverse = axis == 0 ? ray.inverse.x : axis == 1 ? ray.inverse.y : ray.inverse.z;
    int is_falling = inverse < 0.0f;
    Split split = {(plane - origin) * inverse, lower_child + is_falling, lower_child + 1 - is_falling};
    return split;
}

// Launched with work-groups of 8 x 8 work-items, enough to cover the picture.
__kernel void trace_by_stack(__global const float* rays, __global const float* triangles,
                             __global const int* links, __global const float* planes,
                             __global const int* lists, __global float* depth, __global float* view,
                             int width, int height) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, (float3)(0.0f, 0.0f, 0.0f), 0, 0};
    float2 span = clip(ray, (float3)(0.0f, 0.0f, 0.0f), (float3)(1.0f, 1.0f, 1.0f));
    // BEGIN SOLUTION: Search from span.x to span.y, and keep the far sides on a stack.
    int far_nodes[STACK];
    float far_leaves[STACK];
    int size = 0;
    int node = 0;
    float enter = span.x;
    float leave = span.y;
    while (enter < span.y && enter < hit.t) {
        for (int axis = links[3 * node]; axis != LEAF; axis = links[3 * node]) {
            hit.steps++;
            Split split = split_at(ray, axis, links[3 * node + 1], planes[node]);
            node = split.t <= enter ? split.far_node : split.near_node;
            if (enter < split.t && split.t < leave) {
                far_nodes[size] = split.far_node;
                far_leaves[size] = leave;
                size++;
                leave = split.t;
            }
        }
        int start = links[3 * node + 1];
        test_list(ray, triangles, lists, start, start + links[3 * node + 2], &hit);

        enter = leave;
        if (size > 0) {
            size--;
            node = far_nodes[size];
            leave = far_leaves[size];
        }
    }
    // END SOLUTION
    store(hit, row * width + column, depth, view);
}

// Launched with work-groups of 8 x 8 work-items, enough to cover the picture.
__kernel void trace_by_restart(__global const float* rays, __global const float* triangles,
                               __global const int* links, __global const float* planes,
                               __global const int* lists, __global float* depth, __global float* view,
                               int width, int height) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, (float3)(0.0f, 0.0f, 0.0f), 0, 0};
    float2 span = clip(ray, (float3)(0.0f, 0.0f, 0.0f), (float3)(1.0f, 1.0f, 1.0f));
    // BEGIN SOLUTION: Search from span.x to span.y, and go back to the root after each leaf.
    int node = 0;
    float enter = span.x;
    float leave = span.y;
    while (enter < span.y && enter < hit.t) {
        for (int axis = links[3 * node]; axis != LEAF; axis = links[3 * node]) {
            hit.steps++;
            Split split = split_at(ray, axis, links[3 * node + 1], planes[node]);
            node = split.t <= enter ? split.far_node : split.near_node;
            if (enter < split.t && split.t < leave) {
                leave = split.t;
            }
        }
        int start = links[3 * node + 1];
        test_list(ray, triangles, lists, start, start + links[3 * node + 2], &hit);

        enter = leave;
        node = 0;
        leave = span.y;
    }
    // END SOLUTION
    store(hit, row * width + column, depth, view);
}
