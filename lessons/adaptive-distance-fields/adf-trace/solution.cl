#define HIT 0.001f  // a ray that comes this close has hit
#define MOST_STEPS 128

// The points origin + t * direction, for t from start up to end. The direction has length 1.
typedef struct {
    float3 origin, direction;
    float start, end;
} Ray;

float3 along(float3 a, float3 b, float t) {
    return (float3)(a.x + t * b.x, a.y + t * b.y, a.z + t * b.z);
}

float length_of(float x, float y, float z) {
    return sqrt(x * x + y * y + z * z);
}

// The signed distance from p to shape 1, the ball, or to shape 2, the ornament.
float distance_to(int shape, float3 p) {
    float x = p.x - 0.5f, y = p.y - 0.5f, z = p.z - 0.5f;
    float ball = length_of(x, y, z) - 0.3f;
    float ring = length_of(length_of(x, 0.0f, z) - 0.38f, y, 0.0f) - 0.05f;
    float a = fabs(x) - 0.24f, b = fabs(y) - 0.24f, c = fabs(z) - 0.24f;
    float cube = length_of(fmax(a, 0.0f), fmax(b, 0.0f), fmax(c, 0.0f)) + fmin(fmax(a, fmax(b, c)), 0.0f);
    float ornament = cube;
    // BEGIN SOLUTION: Cut the ball out of the cube, and then add the ring.
    ornament = fmin(fmax(cube, -ball), ring);
    // END SOLUTION
    return shape == 1 ? ball : ornament;
}

// The t of the hit, or 0 for a miss, and then the number of steps taken.
float2 trace(int shape, Ray ray) {
    int taken = 0;
    // BEGIN SOLUTION: March along the ray, and return on a hit.
    for (float t = ray.start; t < ray.end && taken < MOST_STEPS; taken++) {
        float gap = distance_to(shape, along(ray.origin, ray.direction, t));
        if (gap < HIT) {
            return (float2)(t, taken);
        }
        t += gap;
    }
    // END SOLUTION
    return (float2)(0.0f, taken);
}

// ---- The rest of the algorithm is given. ----

// Parallel rays from above, cut to a sphere within the unit cube. c and s are the view's cosine and sine.
Ray ray_of(int column, int row, int side, float c, float s) {
    float u = (column + 0.5f) / side - 0.5f, v = 0.5f - (row + 0.5f) / side;
    float reach = sqrt(fmax(0.24f - u * u - v * v, 0.0f));
    float back = 0.8f - 0.6f * v;
    Ray ray = {(float3)(0.5f + u * c + back * s, 1.1f + 0.8f * v, 0.5f - u * s + back * c),
               (float3)(-0.8f * s, -0.6f, -0.8f * c), 1.0f - reach, 1.0f + reach};
    return ray;
}

// The brightness of a surface with this normal, of any length, under a lamp above the viewer's left.
float shade(float3 n, float c, float s) {
    float facing = n.x * (0.48f * s - 0.36f * c) + n.y * 0.8f + n.z * (0.48f * c + 0.36f * s);
    return 0.2f + 0.8f * fmax(facing / fmax(length_of(n.x, n.y, n.z), 1e-12f), 0.0f);
}

// Each work-group takes a patch of 8 x 8 pixels.
__kernel void render(__global float* depths, __global float* shades, __global float* steps, int side,
                     float c, float s, int shape) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column >= side || row >= side) {
        return;
    }
    int pixel = row * side + column;
    Ray ray = ray_of(column, row, side, c, s);
    float2 found = trace(shape, ray);
    depths[pixel] = found.x;
    steps[pixel] = found.y;

    // The normal is the field's gradient, here by differences.
    float3 p = along(ray.origin, ray.direction, found.x);
    float here = distance_to(shape, p);
    float3 normal = (float3)(distance_to(shape, (float3)(p.x + HIT, p.y, p.z)) - here,
                             distance_to(shape, (float3)(p.x, p.y + HIT, p.z)) - here,
                             distance_to(shape, (float3)(p.x, p.y, p.z + HIT)) - here);
    shades[pixel] = found.x > 0.0f ? shade(normal, c, s) : 0.0f;
}
