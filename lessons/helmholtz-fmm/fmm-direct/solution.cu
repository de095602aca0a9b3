constexpr float FOUR_PI = 12.5663706f;

// A complex number is a float2: the real part, and then the imaginary one. This gives sum + a * b.
__device__ float2 add_product(float2 sum, float2 a, float2 b) {
    return make_float2(sum.x + a.x * b.x - a.y * b.y, sum.y + a.x * b.y + a.y * b.x);
}

// size * e^(ik distance), with k = 2 pi.
__device__ float2 wave(float size, float distance) {
    float sine, cosine;
    sincospif(2.0f * distance, &sine, &cosine);
    return make_float2(size * cosine, size * sine);
}

__device__ float2 load_complex(const float* values, int i) { return ((const float2*)values)[i]; }

__device__ void store_complex(float* values, int i, float2 value) { ((float2*)values)[i] = value; }

__device__ float3 load_point(const float* points, int i) {
    return make_float3(points[3 * i], points[3 * i + 1], points[3 * i + 2]);
}

// e^(ikr) / (4 pi r) for the distance between two points, or zero if they are the same.
__device__ float2 green(float3 a, float3 b) {
    float2 result = make_float2(0.0f, 0.0f);
    // BEGIN SOLUTION: Set result.
    float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
    float square = dx * dx + dy * dy + dz * dz;
    if (square > 0.0f) {
        float inverse = rsqrtf(square);
        result = wave(inverse * (1.0f / FOUR_PI), square * inverse);
    }
    // END SOLUTION
    return result;
}

// Launched with a thread for each point.
__global__ void direct(const float* points, const float* charges, float* field, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Sum the field of all sources at point i.
    if (i < n) {
        float3 here = load_point(points, i);
        float2 sum = make_float2(0.0f, 0.0f);
        for (int j = 0; j < n; j++) {
            sum = add_product(sum, load_complex(charges, j), green(here, load_point(points, j)));
        }
        store_complex(field, i, sum);
    }
    // END SOLUTION
}
