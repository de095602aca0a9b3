// Fails with budget: the thread marches, but still fetches all seven temperatures for each cell.
// The tissues, and a table for each of their properties, in SI units.
enum { SKIN, FAT, MUSCLE, TUMOUR };
__constant__ float CONDUCTIVITY[4] = {0.40f, 0.21f, 0.45f, 0.55f};
__constant__ float HEAT_CAPACITY[4] = {4.32e6f, 2.5e6f, 3.8e6f, 4.2e6f};
__constant__ float METABOLISM[4] = {420.0f, 420.0f, 420.0f, 4200.0f};

// The side of the cube, in metres.
constexpr float SIDE = 0.08f;

// A block covers TILE x TILE columns of cells, through SLAB planes.
constexpr int TILE = 16;
constexpr int SLAB = 16;

// The conductivity of the face between two cells: the harmonic mean of theirs.
__device__ float face(float k, float other) { return 2.0f * k * other / (k + other); }

// Healthy tissues differ only in two numbers, so a table replaces a branch.
__constant__ float BASE_FLOW[4] = {0.5f, 0.36f, 0.45f, 0.0f};
__constant__ float WIDENING_GAIN[4] = {0.0f, 0.36f, 3.55f, 0.0f};

// Every thread works out both curves, and then picks. No tissue has a path of its own.
__device__ float perfusion(int kind, float t) {
    float cooler = fminf(t - 45.0f, 0.0f);
    float widening = expf(-cooler * cooler / 12.0f);
    // Clamped, so that the power is safe at any temperature.
    float rise = fminf(fmaxf(t - 37.0f, 1e-3f), 5.0f);
    float collapsing = 0.833f - __powf(rise, 4.8f) / 5438.0f;

    float in_tumour = t > 42.0f ? 0.416f : collapsing;
    float in_healthy = BASE_FLOW[kind] + WIDENING_GAIN[kind] * widening;
    return kind == TUMOUR ? in_tumour : in_healthy;
}

// f, in degrees a second. `gain` is the heat from conduction and from the source.
__device__ float warming(int kind, float t, float gain) {
    float blood = 4200.0f * perfusion(kind, t) * (37.0f - t);
    return (gain + blood + METABOLISM[kind]) / HEAT_CAPACITY[kind];
}

// Stores cell i's result: the guess or, when correcting, the next temperature.
__device__ void store(float* result, int i, float euler, bool correcting) {
    result[i] = correcting ? 0.5f * (result[i] + euler) : euler;
}

// The heat that the six faces let in, in watts per cubic metre.
__device__ float conduction(const float* temperature, const int* tissue, int x, int y, int z, int n) {
    int i = (z * n + y) * n + x;
    float here = temperature[i], k = CONDUCTIVITY[tissue[i]];
    // At a face of the cube the neighbour is the cell itself, so that no heat flows.
    int neighbours[6] = {
        i - (x > 0), i + (x < n - 1),
        i - (y > 0) * n, i + (y < n - 1) * n,
        i - (z > 0) * n * n, i + (z < n - 1) * n * n,
    };
    // But beyond x = 0 lies the rest of the body.
    float sum = x == 0 ? k * (37.0f - here) : 0.0f;
    for (int side = 0; side < 6; side++) {
        int j = neighbours[side];
        sum += face(k, CONDUCTIVITY[tissue[j]]) * (temperature[j] - here);
    }
    float h = SIDE / n;
    return sum / (h * h);
}

// Block (bx, by, bz) of 16 x 16 threads starts at the cell (TILE * bx, TILE * by, SLAB * bz).
__device__ void march(const float* temperature, const int* tissue, const float* heating,
                      float* result, int n, float dt, bool correcting) {
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    int first = blockIdx.z * SLAB;
    int end = min(first + SLAB, n);

    for (int z = first; z < end && x < n && y < n; z++) {
        int i = (z * n + y) * n + x;
        float t = temperature[i], gain = conduction(temperature, tissue, x, y, z, n) + heating[i];
        store(result, i, t + dt * warming(tissue[i], t, gain), correcting);
    }
}

__global__ void predict(const float* temperature, const int* tissue, const float* heating,
                        float* result, int n, float dt) {
    march(temperature, tissue, heating, result, n, dt, false);
}

__global__ void correct(const float* temperature, const int* tissue, const float* heating,
                        float* result, int n, float dt) {
    march(temperature, tissue, heating, result, n, dt, true);
}
