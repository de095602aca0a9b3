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

// BEGIN SOLUTION: Helper functions can go here.
// Aligned, so that shared memory moves both halves in one request.
struct __align__(8) Cell {
    float t, k;
};

__device__ float inflow(Cell here, Cell other) { return face(here.k, other.k) * (other.t - here.t); }

// Beyond a face of the cube this gives the cell on the face, so that no heat flows.
__device__ int clamped(int i, int n) { return min(max(i, 0), n - 1); }
// END SOLUTION

// Block (bx, by, bz) of 16 x 16 threads starts at the cell (TILE * bx, TILE * by, SLAB * bz).
__device__ void march(const float* temperature, const int* tissue, const float* heating,
                      float* result, int n, float dt, bool correcting) {
    int x = blockIdx.x * TILE + threadIdx.x;
    int y = blockIdx.y * TILE + threadIdx.y;
    int first = blockIdx.z * SLAB;
    int end = min(first + SLAB, n);
    float h = SIDE / n;

    // BEGIN SOLUTION: For each z from first up to end, call store with t + dt * warming(...).
    __shared__ Cell plane[TILE + 2][TILE + 2];
    int column = threadIdx.x + 1, row = threadIdx.y + 1;
    // Threads beyond the cube carry a copy of its edge, for their neighbours' sake.
    int own = clamped(y, n) * n + clamped(x, n);

    // The first 64 threads also carry one cell of the halo: a row of threads for each side.
    int side = threadIdx.y;
    int halo_column = side == 0 ? 0 : side == 1 ? TILE + 1 : column;
    int halo_row = side == 2 ? 0 : side == 3 ? TILE + 1 : column;
    int halo = clamped(blockIdx.y * TILE + halo_row - 1, n) * n
             + clamped(blockIdx.x * TILE + halo_column - 1, n);

    // The thread's own column of cells passes through these registers.
    int i = clamped(first - 1, n) * n * n + own;
    Cell below = {temperature[i], CONDUCTIVITY[tissue[i]]};
    i = first * n * n + own;
    int kind = tissue[i];
    Cell here = {temperature[i], CONDUCTIVITY[kind]};

    for (int z = first; z < end; z++) {
        int next = clamped(z + 1, n) * n * n + own;
        int next_kind = tissue[next];
        Cell above = {temperature[next], CONDUCTIVITY[next_kind]};

        plane[row][column] = here;
        if (side < 4) {
            int j = z * n * n + halo;
            plane[halo_row][halo_column] = {temperature[j], CONDUCTIVITY[tissue[j]]};
        }
        __syncthreads();

        float sum = inflow(here, below) + inflow(here, above)
                  + inflow(here, plane[row][column - 1]) + inflow(here, plane[row][column + 1])
                  + inflow(here, plane[row - 1][column]) + inflow(here, plane[row + 1][column])
                  + (x == 0 ? here.k * (37.0f - here.t) : 0.0f);
        // No thread may overwrite the plane until all have read it.
        __syncthreads();

        if (x < n && y < n) {
            float gain = sum / (h * h) + heating[i];
            store(result, i, here.t + dt * warming(kind, here.t, gain), correcting);
        }
        below = here;
        here = above;
        kind = next_kind;
        i = next;
    }
    // END SOLUTION
}

__global__ void predict(const float* temperature, const int* tissue, const float* heating,
                        float* result, int n, float dt) {
    march(temperature, tissue, heating, result, n, dt, false);
}

__global__ void correct(const float* temperature, const int* tissue, const float* heating,
                        float* result, int n, float dt) {
    march(temperature, tissue, heating, result, n, dt, true);
}
