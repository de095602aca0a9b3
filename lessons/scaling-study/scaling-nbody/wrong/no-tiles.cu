// Fails with budget: every thread loads every star.
#define TILE 64
#define SOFTENING 0.01f

// Star i is at (positions[2 * i], positions[2 * i + 1]). Accelerations and velocities are laid out alike.
// Launched with blocks of TILE threads, and at least n threads in all.
__global__ void attract(const float* positions, const float* masses, float* accelerations, int n) {
    int t = threadIdx.x;
    int i = blockIdx.x * TILE + t;
    if (i < n) {
        float x = positions[2 * i];
        float y = positions[2 * i + 1];
        float ax = 0.0f;
        float ay = 0.0f;
        for (int j = 0; j < n; j++) {
            float dx = positions[2 * j] - x;
            float dy = positions[2 * j + 1] - y;
            float inverse = rsqrtf(SOFTENING + dx * dx + dy * dy);
            float pull = masses[j] * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
        }
        accelerations[2 * i] = ax;
        accelerations[2 * i + 1] = ay;
    }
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
