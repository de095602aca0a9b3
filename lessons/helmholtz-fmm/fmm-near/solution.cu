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
    float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
    float square = dx * dx + dy * dy + dz * dz;
    if (square > 0.0f) {
        float inverse = rsqrtf(square);
        result = wave(inverse * (1.0f / FOUR_PI), square * inverse);
    }
    return result;
}

// Where a box lies along x, y and z, each from 0 to 3.
__device__ int3 place_of(int box) { return make_int3(box % 4, box / 4 % 4, box / 16); }

constexpr int TILE = 64;

// Launched with blocks of TILE threads. The gridDim.x blocks of row blockIdx.y share that box's points.
__global__ void near_field(const float* points, const float* charges, const int* starts, float* near) {
    __shared__ float3 tile_points[TILE];
    __shared__ float2 tile_charges[TILE];
    int t = threadIdx.x, box = blockIdx.y, end = starts[box + 1];
    int3 own = place_of(box);

    for (int batch = starts[box] + blockIdx.x * TILE; batch < end; batch += gridDim.x * TILE) {
        int i = batch + t;
        // BEGIN SOLUTION: If i is below end, sum the field there of all sources in touching boxes.
        float3 here = load_point(points, min(i, end - 1));
        float2 sum = make_float2(0.0f, 0.0f);
        for (int z = max(own.z - 1, 0); z <= min(own.z + 1, 3); z++) {
            for (int y = max(own.y - 1, 0); y <= min(own.y + 1, 3); y++) {
                // The boxes of a row follow each other, so their sources are one run.
                int row = 16 * z + 4 * y, last = starts[row + min(own.x + 1, 3) + 1];
                for (int first = starts[row + max(own.x - 1, 0)]; first < last; first += TILE) {
                    int count = min(TILE, last - first);
                    if (t < count) {
                        tile_points[t] = load_point(points, first + t);
                        tile_charges[t] = load_complex(charges, first + t);
                    }
                    __syncthreads(); // The tile is full.
                    if (i < end) {
                        for (int j = 0; j < count; j++) {
                            sum = add_product(sum, tile_charges[j], green(here, tile_points[j]));
                        }
                    }
                    __syncthreads(); // The tile is free.
                }
            }
        }
        if (i < end) store_complex(near, i, sum);
        // END SOLUTION
    }
}
