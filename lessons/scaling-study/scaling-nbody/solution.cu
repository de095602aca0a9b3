#define TILE 64
#define SOFTENING 0.01f

// Star i is at (positions[2 * i], positions[2 * i + 1]). Accelerations and velocities are laid out alike.
// Launched with blocks of TILE threads, and at least n threads in all.
__global__ void attract(const float* positions, const float* masses, float* accelerations, int n) {
    __shared__ float tile_x[TILE];
    __shared__ float tile_y[TILE];
    __shared__ float tile_mass[TILE];

    int t = threadIdx.x;
    int i = blockIdx.x * TILE + t;
    // BEGIN SOLUTION: Sum the pulls on star i, taking the others TILE at a time through shared memory.
    float x = i < n ? positions[2 * i] : 0.0f;
    float y = i < n ? positions[2 * i + 1] : 0.0f;
    float ax = 0.0f;
    float ay = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        // A star with no mass pulls on nothing, so the last tile needs no shorter loop.
        int j = base + t;
        tile_x[t] = j < n ? positions[2 * j] : 0.0f;
        tile_y[t] = j < n ? positions[2 * j + 1] : 0.0f;
        tile_mass[t] = j < n ? masses[j] : 0.0f;
        __syncthreads();

        for (int k = 0; k < TILE; k++) {
            float dx = tile_x[k] - x;
            float dy = tile_y[k] - y;
            float inverse = rsqrtf(SOFTENING + dx * dx + dy * dy);
            float pull = tile_mass[k] * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
        }
        __syncthreads();
    }

    if (i < n) {
        accelerations[2 * i] = ax;
        accelerations[2 * i + 1] = ay;
    }
    // END SOLUTION
}

// Launched with a thread for each of the count coordinates.
__global__ void advance(const float* accelerations, float* velocities, float* positions, int count,
                        float dt) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) {
        velocities[i] += dt * accelerations[i];
        positions[i] += dt * velocities[i];
    }
}
