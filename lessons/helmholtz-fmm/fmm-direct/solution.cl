#define FOUR_PI 12.5663706f

// A complex number is a float2: the real part, and then the imaginary one. This gives sum + a * b.
float2 add_product(float2 sum, float2 a, float2 b) {
    return (float2)(sum.x + a.x * b.x - a.y * b.y, sum.y + a.x * b.y + a.y * b.x);
}

// size * e^(ikr), with k = 2 pi, so that a distance r is a number of turns.
float2 wave(float size, float turns) {
    return size * (float2)(cospi(2.0f * turns), sinpi(2.0f * turns));
}

float2 load_complex(__global const float* values, int i) { return vload2(i, values); }

void store_complex(__global float* values, int i, float2 value) { vstore2(value, i, values); }

float3 load_point(__global const float* points, int i) { return vload3(i, points); }

// e^(ikr) / (4 pi r) for the distance between two points, or zero if they are the same.
float2 green(float3 a, float3 b) {
    float2 result = (float2)(0.0f, 0.0f);
    // BEGIN SOLUTION: Set result.
    float square = dot(a - b, a - b);
    if (square > 0.0f) {
        float inverse = rsqrt(square);
        result = wave(inverse * (1.0f / FOUR_PI), square * inverse);
    }
    // END SOLUTION
    return result;
}

// Launched with a work-item for each point.
__kernel void direct(__global const float* points, __global const float* charges,
                     __global float* field, int n) {
    int i = get_global_id(0);
    // BEGIN SOLUTION: Sum the field of all sources at point i.
    if (i < n) {
        float3 here = load_point(points, i);
        float2 sum = (float2)(0.0f, 0.0f);
        for (int j = 0; j < n; j++) {
            sum = add_product(sum, load_complex(charges, j), green(here, load_point(points, j)));
        }
        store_complex(field, i, sum);
    }
    // END SOLUTION
}
