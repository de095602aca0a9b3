// The time step over the width of a cell: 2 ms / 10 m.
constexpr float DT_OVER_H = 0.0002f;
// The stencil reaches this far along each axis.
constexpr int RADIUS = 4;
// For one axis: the centre, then each distance from it.
__constant__ float WEIGHTS[RADIUS + 1] = {
    -205.0f / 72.0f, 8.0f / 5.0f, -1.0f / 5.0f, 8.0f / 315.0f, -1.0f / 560.0f,
};

constexpr int TILE = 16;
// A warp spans two rows. With 48 floats between them, they fall in different halves of the banks.
constexpr int PITCH = 48;

// The pressure at any place: beyond the grid it is zero.
__device__ float at(const float* now, int x, int y, int width, int depth) {
    return x >= 0 && x < width && y >= 0 && y < depth ? now[y * width + x] : 0.0f;
}

// The tiled step. It gives the next pressure at (x, y), or 0 beyond the grid.
// It has a barrier, so every thread of the block must call it.
__device__ float advance(const float* before, const float* now, const float* speed,
                         const float* damping, const float* traces, int x, int y, int width,
                         int depth, int survey_row, int t) {
    __shared__ float tile[TILE + 2 * RADIUS][PITCH];
    int column = threadIdx.x + RADIUS, row = threadIdx.y + RADIUS;

    // Threads beyond the grid take part too: their zeros are their neighbours' halo.
    float here = at(now, x, y, width, depth);
    tile[row][column] = here;
    if (threadIdx.x < RADIUS) {
        tile[row][column - RADIUS] = at(now, x - RADIUS, y, width, depth);
        tile[row][column + TILE] = at(now, x + TILE, y, width, depth);
    }
    if (threadIdx.y < RADIUS) {
        tile[row - RADIUS][column] = at(now, x, y - RADIUS, width, depth);
        tile[row + TILE][column] = at(now, x, y + TILE, width, depth);
    }
    __syncthreads();

    if (x >= width || y >= depth) {
        return 0.0f;
    }
    int i = y * width + x;
    float push = 2.0f * WEIGHTS[0] * here;
    for (int k = 1; k <= RADIUS; k++) {
        push += WEIGHTS[k] * (tile[row][column - k] + tile[row][column + k]
                            + tile[row - k][column] + tile[row + k][column]);
    }
    if (y == survey_row) {
        push += traces[t * width + x];
    }
    float courant = speed[i] * DT_OVER_H, d = damping[i];
    return d * (2.0f * here - d * before[i] + courant * courant * push);
}

// Launched with blocks of 16 x 16 threads, enough to cover width x depth.
__global__ void wave_step(const float* before, const float* now, float* next, const float* speed,
                          const float* damping, const float* traces, int width, int depth,
                          int survey_row, int t) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    float value = advance(before, now, speed, damping, traces, x, y, width, depth, survey_row, t);
    if (x < width && y < depth) {
        next[y * width + x] = value;
    }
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

// Launched like wave_step.
__global__ void migrate_step(const float* before, const float* now, float* next, const float* speed,
                             const float* damping, const float* traces, const float* history,
                             float* image, int width, int depth, int survey_row, int t) {
    // BEGIN SOLUTION: Advance the receiver wave, and add its product with the source wave to the image.
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    float value = advance(before, now, speed, damping, traces, x, y, width, depth, survey_row, t);
    if (x < width && y < depth) {
        int i = y * width + x;
        next[i] = value;
        // The value is still in a register, so the image gets it for nothing.
        image[i] += history[t * width * depth + i] * value;
    }
    // END SOLUTION
}

/* HOST SCRIPT
let grid = [ceil_div(width, 16), ceil_div(depth, 16)];
let block = [16, 16];
let cells = width * depth;
let before = first;
let now = second;
let next = third;
zero(receiver_wave);

// Forward: fire the shot, and keep the wave at every step.
copy(before, ambient);
copy(now, ambient);
for t in 0..steps {
    launch("keep", ceil_div(cells, 256), 256, [now, history, cells, t]);
    launch("wave_step", grid, block, [before, now, next, speed, damping, shot, width, depth, survey_row, t]);
    let oldest = before; before = now; now = next; next = oldest;
    if frame_every > 0 && t % frame_every == 0 { copy(source_wave, now); frame(); }
}
copy(source_wave, now);

// Backward: play the records from last to first, and add to the image.
copy(before, ambient);
copy(now, ambient);
for done in 0..steps {
    let t = steps - 1 - done;
    // BEGIN SOLUTION: With one launch, take step t of the receiver wave and add to the image.
    launch("migrate_step", grid, block,
           [before, now, next, speed, damping, records, history, image, width, depth, survey_row, t]);
    // END SOLUTION
    let oldest = before; before = now; now = next; next = oldest;
    if frame_every > 0 && t % frame_every == 1 { copy(receiver_wave, now); frame(); }
}
copy(receiver_wave, now);
*/
