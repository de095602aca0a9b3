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

// Tests the triangles that lists names, from start up to end.
__device__ void test_list(Ray ray, const float* triangles, const int* lists, int start, int end, Hit* hit) {
    for (int entry = start; entry < end; entry++) {
        test_triangle(ray, triangles, lists[entry], hit);
    }
}

// Along one axis: the cell that holds a place, and the t at which the ray leaves a cell.
__device__ int cell_at(float place, int side) {
    return min(max((int)(place * side), 0), side - 1);
}

__device__ float leaves_at(int cell, int side, float origin, float inverse) {
    return ((cell + (inverse > 0.0f ? 1.0f : 0.0f)) / side - origin) * inverse;
}

// Launched with blocks of 8 x 8 threads, enough to cover the picture.
__global__ void trace(const float* rays, const float* triangles, const int* starts, const int* lists,
                      float* depth, float* view, int width, int height, int side) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) {
        return;
    }
    Ray ray = load_ray(rays, row * width + column);
    Hit hit = {FAR, make_float3(0.0f, 0.0f, 0.0f), 0, 0};
    float2 span = clip(ray, make_float3(0.0f, 0.0f, 0.0f), make_float3(1.0f, 1.0f, 1.0f));
    if (span.x <= span.y) {
        int x = cell_at(ray.origin.x + span.x * ray.direction.x, side);
        int y = cell_at(ray.origin.y + span.x * ray.direction.y, side);
        int z = cell_at(ray.origin.z + span.x * ray.direction.z, side);
        // BEGIN SOLUTION: Walk from cell (x, y, z), until the hit is certain or the ray leaves the grid.
        while (min(min(x, y), z) >= 0 && max(max(x, y), z) < side) {
            int cell = (z * side + y) * side + x;
            hit.steps++;
            test_list(ray, triangles, lists, starts[cell], starts[cell + 1], &hit);

            float tx = leaves_at(x, side, ray.origin.x, ray.inverse.x);
            float ty = leaves_at(y, side, ray.origin.y, ray.inverse.y);
            float tz = leaves_at(z, side, ray.origin.z, ray.inverse.z);
            float leave = fminf(fminf(tx, ty), tz);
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
        // END SOLUTION
    }
    store(hit, row * width + column, depth, view);
}
