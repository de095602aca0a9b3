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

// Tests the triangles that lists names, from start up to end.
void test_list(Ray ray, __global const float* triangles, __global const int* lists, int start, int end,
               Hit* hit) {
    for (int entry = start; entry < end; entry++) {
        test_triangle(ray, triangles, lists[entry], hit);
    }
}

// Along one axis: the cell that holds a place, and the t at which the ray leaves a cell.
int cell_at(float place, int side) {
    return min(max((int)(place * side), 0), side - 1);
}

float leaves_at(int cell, int side, float origin, float inverse) {
    return ((cell + (inverse > 0.0f ? 1.0f : 0.0f)) / side - origin) * inverse;
}

// Tests the triangles of one cell, if it has any that could be the nearest.
void visit(Ray ray, __global const float* triangles, __global const uint* words,
           __global const float* boxes, __global const int* starts, __global const int* lists, int cell,
           Hit* hit) {
    // BEGIN SOLUTION: Find the cell's slot, if it is occupied. Test its box, and then its list.
    uint bits = words[cell / 32 * 2];
    uint own = 1u << (cell % 32);
    if ((bits & own) == 0) {
        return;
    }
    int slot = words[cell / 32 * 2 + 1] + popcount(bits & (own - 1));
    if (box_entry(ray, boxes, slot) < hit->t) {
        test_list(ray, triangles, lists, starts[slot], starts[slot + 1], hit);
    }
    // END SOLUTION
}

// Launched with work-groups of 8 x 8 work-items, enough to cover the picture.
__kernel void trace(__global const float* rays, __global const float* triangles,
                    __global const uint* words, __global const float* boxes, __global const int* starts,
                    __global const int* lists, __global float* depth, __global float* view, int width,
                    int height, int side) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, (float3)(0.0f, 0.0f, 0.0f), 0, 0};
    float2 span = clip(ray, (float3)(0.0f, 0.0f, 0.0f), (float3)(1.0f, 1.0f, 1.0f));
    if (span.x <= span.y) {
        int x = cell_at(ray.origin.x + span.x * ray.direction.x, side);
        int y = cell_at(ray.origin.y + span.x * ray.direction.y, side);
        int z = cell_at(ray.origin.z + span.x * ray.direction.z, side);
        while (min(min(x, y), z) >= 0 && max(max(x, y), z) < side) {
            int cell = (z * side + y) * side + x;
            hit.steps++;
            visit(ray, triangles, words, boxes, starts, lists, cell, &hit);

            float tx = leaves_at(x, side, ray.origin.x, ray.inverse.x);
            float ty = leaves_at(y, side, ray.origin.y, ray.inverse.y);
            float tz = leaves_at(z, side, ray.origin.z, ray.inverse.z);
            float leave = fmin(fmin(tx, ty), tz);
            // A hit beyond this cell may yet be hidden by a triangle of a later one.
            if (hit.t <= leave) {
                break;
            }
            if (tx == leave) {
                x += ray.inverse.x > 0.0f ? 1 : -1;
            } else if (ty == leave) {
                y += ray.inverse.y > 0.0f ? 1 : -1;
            } else {
                z += ray.inverse.z > 0.0f ? 1 : -1;
            }
        }
    }
    store(hit, row * width + column, depth, view);
}
