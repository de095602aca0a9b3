// Fails with budget: each thread still fetches its 17 values from global memory.
// The time step over the width of a cell: 2 ms / 10 m.
constexpr float DT_OVER_H = 0.0002f;
// The stencil reaches this far along each axis.
constexpr int RADIUS = 4;
// For one axis: the centre, then each distance from it.
__constant__ float WEIGHTS[RADIUS + 1] = {
    -205.0f / 72.0f, 8.0f / 5.0f, -1.0f / 5.0f, 8.0f / 315.0f, -1.0f / 560.0f,
};

// The pressure at any place: beyond the grid it is zero.
__device__ float at(const float* now, int x, int y, int width, int depth) {
    return x >= 0 && x < width && y >= 0 && y < depth ? now[y * width + x] : 0.0f;
}

// Launched with blocks of 16 x 16 threads, enough to cover width x depth.
__global__ void wave_step(const float* before, const float* now, float* next, const float* speed,
                          const float* damping, const float* traces, int width, int depth,
                          int survey_row, int t) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= depth) {
        return;
    }
    int i = y * width + x;

    float here = now[i];
    float push = 2.0f * WEIGHTS[0] * here;
    for (int k = 1; k <= RADIUS; k++) {
        push += WEIGHTS[k] * (at(now, x - k, y, width, depth) + at(now, x + k, y, width, depth)
                            + at(now, x, y - k, width, depth) + at(now, x, y + k, width, depth));
    }
    if (y == survey_row) {
        push += traces[t * width + x];
    }
    float courant = speed[i] * DT_OVER_H, d = damping[i];
    next[i] = d * (2.0f * here - d * before[i] + courant * courant * push);
}

// These two are launched with blocks of 256 threads, enough to cover the cells.
__global__ void keep(const float* wave, float* history, int cells, int t) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < cells) {
        history[t * cells + i] = wave[i];
    }
}

__global__ void correlate(const float* wave, const float* history, float* image, int cells, int t) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < cells) {
        image[i] += history[t * cells + i] * wave[i];
    }
}
