#include <cuda_runtime.h>

#include <algorithm>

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

// Launched like wave_step.
__global__ void migrate_step(const float* before, const float* now, float* next, const float* speed,
                             const float* damping, const float* traces, const float* source,
                             float* image, int width, int depth, int survey_row, int t) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    float value = advance(before, now, speed, damping, traces, x, y, width, depth, survey_row, t);
    if (x < width && y < depth) {
        int i = y * width + x;
        next[i] = value;
        image[i] += source[i] * value;
    }
}

// The ground and the traces, on the device, and the two launches that use them.
struct Survey {
    float *speed, *damping, *shot, *records, *image;
    int width, depth, survey_row;

    dim3 grid() const { return dim3((width + TILE - 1) / TILE, (depth + TILE - 1) / TILE); }

    // From the source waves S(t - 1) and S(t), makes S(t + 1).
    void forward(const float* before, const float* now, float* next, int t) const {
        wave_step<<<grid(), dim3(TILE, TILE)>>>(before, now, next, speed, damping, shot,
                                                width, depth, survey_row, t);
    }

    // Takes step t of the receiver wave, and adds to the image. `source` must hold S(t).
    void backward(const float* before, const float* now, float* next, const float* source, int t) const {
        migrate_step<<<grid(), dim3(TILE, TILE)>>>(before, now, next, speed, damping, records, source,
                                                   image, width, depth, survey_row, t);
    }
};

// Three fields on the device. After a step, rotate() makes `next` the present one.
struct Wave {
    float *before, *now, *next;

    void rotate() { *this = {now, next, before}; }
};

float* allocate(size_t floats) {
    float* memory;
    cudaMalloc(&memory, floats * sizeof(float));
    return memory;
}

float* upload(const float* host, size_t floats) {
    float* memory = allocate(floats);
    cudaMemcpy(memory, host, floats * sizeof(float), cudaMemcpyHostToDevice);
    return memory;
}

void copy_on_device(float* to, const float* from, size_t floats) {
    cudaMemcpyAsync(to, from, floats * sizeof(float), cudaMemcpyDeviceToDevice);
}

// `ambient` is on the device, and is both S(-1) and S(0). `receiver` is ready for its first step.
void migrate(const Survey& survey, const float* ambient, Wave receiver, int steps) {
    size_t cells = (size_t)survey.width * survey.depth;

    // BEGIN SOLUTION: Call survey.backward for t = steps - 1 down to 0, within the budget of memory.
    constexpr int INTERVAL = 20;
    int segments = (steps + INTERVAL - 1) / INTERVAL;
    // Checkpoint s holds S(t - 1) and S(t) for t = s * INTERVAL: a wave cannot restart from one field.
    float* checkpoints = allocate(2 * segments * cells);
    // While the segment from `first` is replayed, slot k holds S(first - 1 + k).
    float* replay = allocate((INTERVAL + 1) * cells);
    auto checkpoint = [&](int segment) { return checkpoints + 2 * segment * cells; };
    auto slot = [&](int k) { return replay + k * cells; };

    // Forward as far as the last checkpoint, in three of the slots.
    Wave source = {slot(0), slot(1), slot(2)};
    copy_on_device(source.before, ambient, cells);
    copy_on_device(source.now, ambient, cells);
    for (int segment = 0, t = 0; segment < segments; segment++) {
        for (; t < segment * INTERVAL; t++) {
            survey.forward(source.before, source.now, source.next, t);
            source.rotate();
        }
        copy_on_device(checkpoint(segment), source.before, cells);
        copy_on_device(checkpoint(segment) + cells, source.now, cells);
    }

    // Backward, a segment at a time: replay it from its checkpoint, then use it from last to first.
    for (int segment = segments - 1; segment >= 0; segment--) {
        int first = segment * INTERVAL;
        int length = std::min(INTERVAL, steps - first);
        copy_on_device(slot(0), checkpoint(segment), 2 * cells);
        for (int k = 1; k < length; k++) {
            survey.forward(slot(k - 1), slot(k), slot(k + 1), first + k - 1);
        }
        for (int k = length; k >= 1; k--) {
            survey.backward(receiver.before, receiver.now, receiver.next, slot(k), first + k - 1);
            receiver.rotate();
        }
    }
    cudaFree(checkpoints);
    cudaFree(replay);
    // END SOLUTION
}

// All the pointers are to host memory.
void solve(const float* speed, const float* damping, const float* ambient, const float* shot,
           const float* records, float* image, int width, int depth, int steps, int survey_row) {
    size_t cells = (size_t)width * depth, samples = (size_t)steps * width;
    Survey survey = {upload(speed, cells), upload(damping, cells), upload(shot, samples),
                     upload(records, samples), allocate(cells), width, depth, survey_row};
    cudaMemset(survey.image, 0, cells * sizeof(float));
    float* start = upload(ambient, cells);
    Wave receiver = {upload(ambient, cells), upload(ambient, cells), allocate(cells)};

    migrate(survey, start, receiver, steps);

    cudaMemcpy(image, survey.image, cells * sizeof(float), cudaMemcpyDeviceToHost);
    for (float* memory : {survey.speed, survey.damping, survey.shot, survey.records, survey.image,
                          start, receiver.before, receiver.now, receiver.next}) {
        cudaFree(memory);
    }
}
