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

// Where a box lies along x, y and z, each from 0 to 3.
__device__ int3 place_of(int box) { return make_int3(box % 4, box / 4 % 4, box / 16); }

// The tables' rows have DIRECTIONS entries. Those past the real directions are zero.
constexpr int DIRECTIONS = 128;

// Point i, measured from the centre of its box.
__device__ float3 from_centre(const float* points, int i, int box) {
    float3 point = load_point(points, i);
    int3 place = place_of(box);
    return make_float3(point.x + 0.75f - 0.5f * place.x, point.y + 0.75f - 0.5f * place.y,
                       point.z + 0.75f - 0.5f * place.z);
}

__device__ float3 load_direction(const float* directions, int d) {
    return make_float3(directions[d], directions[DIRECTIONS + d], directions[2 * DIRECTIONS + d]);
}

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The row of `transfers` that takes waves from one box to another. It is zero if they touch.
__device__ int transfer_row(int from, int to) {
    int3 a = place_of(to), b = place_of(from);
    return (a.x - b.x + 3) + 7 * (a.y - b.y + 3) + 49 * (a.z - b.z + 3);
}

// Launched with a block for each box, and a thread for each direction.
__global__ void aggregate(const float* points, const float* charges, const int* starts,
                          const float* directions, float* outgoing) {
    int box = blockIdx.x, d = threadIdx.x;
    // BEGIN SOLUTION: Store the wave that this box sends in direction d.
    float3 s = load_direction(directions, d);
    float2 sum = make_float2(0.0f, 0.0f);
    for (int j = starts[box], end = starts[box + 1]; j < end; j++) {
        float2 phase = wave(1.0f, -dot(s, from_centre(points, j, box)));
        sum = add_product(sum, load_complex(charges, j), phase);
    }
    store_complex(outgoing, box * DIRECTIONS + d, sum);
    // END SOLUTION
}

// Launched like aggregate.
__global__ void translate(const float* outgoing, const float* transfers, const int* starts,
                          float* incoming) {
    int box = blockIdx.x, d = threadIdx.x;
    // BEGIN SOLUTION: Store the wave that reaches this box in direction d, unless the box is empty.
    if (starts[box] == starts[box + 1]) return;
    float2 sum = make_float2(0.0f, 0.0f);
    for (int from = 0; from < 64; from++) {
        float2 transfer = load_complex(transfers, transfer_row(from, box) * DIRECTIONS + d);
        sum = add_product(sum, transfer, load_complex(outgoing, from * DIRECTIONS + d));
    }
    store_complex(incoming, box * DIRECTIONS + d, sum);
    // END SOLUTION
}

// Launched with a thread for each point. `field` holds the near field, and `count` directions are real.
__global__ void disaggregate(const float* points, const int* boxes, const float* incoming,
                             const float* directions, float* field, int n, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Add the waves that pass point i to its field.
    if (i < n) {
        int box = boxes[i];
        float3 offset = from_centre(points, i, box);
        float2 sum = load_complex(field, i);
        for (int d = 0; d < count; d++) {
            float2 phase = wave(1.0f, dot(load_direction(directions, d), offset));
            sum = add_product(sum, load_complex(incoming, box * DIRECTIONS + d), phase);
        }
        store_complex(field, i, sum);
    }
    // END SOLUTION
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

constexpr int TILE = 64;

// Launched with blocks of TILE threads. The gridDim.x blocks of row blockIdx.y share that box's points.
__global__ void near_field(const float* points, const float* charges, const int* starts, float* near) {
    __shared__ float3 tile_points[TILE];
    __shared__ float2 tile_charges[TILE];
    int t = threadIdx.x, box = blockIdx.y, end = starts[box + 1];
    int3 own = place_of(box);

    for (int batch = starts[box] + blockIdx.x * TILE; batch < end; batch += gridDim.x * TILE) {
        int i = batch + t;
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
    }
}

// For the application, with a thread for each probe: its field, and how far that is from the direct sum.
__global__ void paint(const float* points, const float* charges, const int* pixels, const float* field,
                      float* image, float* error, int n, int probes) {
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    if (pixel >= probes) return;
    float3 here = load_point(points, pixels[pixel]);
    float2 fast = load_complex(field, pixels[pixel]), exact = make_float2(0.0f, 0.0f);
    for (int j = 0; j < n; j++) {
        float2 charge = load_complex(charges, j);
        if (charge.x != 0.0f || charge.y != 0.0f) {
            exact = add_product(exact, charge, green(here, load_point(points, j)));
        }
    }
    image[pixel] = fast.x;
    error[pixel] = hypotf(fast.x - exact.x, fast.y - exact.y);
}
