// A cell has m = k + 1 nodes along each side, and the square has side = n * m.
// The rows of the table `basis`, each of m floats. Row STIFFNESS + i belongs to node i.
enum { NODES, WEIGHTS, LOW, HIGH, STIFFNESS };

// The velocity along axis 0 (x) or 1 (y), at a place along that axis and across it.
__device__ float flow(int axis, float along, float across, float spin, float swirl) {
    float bump = along * (1.0f - along);
    float vortex = 128.0f * bump * bump * across * (1.0f - across) * (1.0f - 2.0f * across);
    return (2 * axis - 1) * (spin * (across - 0.5f) - swirl * vortex);
}

// The rate of a node from one axis. It is node `along` of line `line`. The three pointers are to
// that line's first node in the cell before, in its own cell, and in the cell after.
__device__ float line_rate(const float* before, const float* own, const float* after, int stride,
                           const float* basis, int axis, int along, int line, int n, int m,
                           float spin, float swirl) {
    int cell = along / m, i = along % m;
    float h = 1.0f / n, across = (line / m + basis[NODES * m + line % m]) * h;
    float sum = 0.0f, below = 0.0f, own_low = 0.0f, own_high = 0.0f, above = 0.0f;
    for (int l = 0; l < m; l++) {
        float value = own[l * stride], low = basis[LOW * m + l], high = basis[HIGH * m + l];
        float speed = flow(axis, (cell + basis[NODES * m + l]) * h, across, spin, swirl);
        sum += basis[(STIFFNESS + i) * m + l] * speed * value;
        below += high * before[l * stride];
        own_low += low * value;
        own_high += high * value;
        above += low * after[l * stride];
    }
    float entering = flow(axis, cell * h, across, spin, swirl);
    float leaving = flow(axis, (cell + 1) * h, across, spin, swirl);
    entering *= entering > 0.0f ? below : own_low;
    leaving *= leaving > 0.0f ? own_high : above;
    float faces = basis[LOW * m + i] * entering - basis[HIGH * m + i] * leaving;
    return (sum + faces / basis[WEIGHTS * m + i]) * n;
}

// 16 / m whole cells and one more on each side are at most 25 nodes.
constexpr int PITCH = 25;

// Launched with blocks of 16 x 16 threads. Each block has span x span nodes, which are whole cells.
__global__ void stage(const float* phi, const float* basis, const float* start, float* result,
                      int n, int k, float dt, float spin, float swirl, float keep) {
    __shared__ float tile[PITCH * PITCH];
    int m = k + 1, side = n * m, span = 16 / m * m;
    int local_x = threadIdx.x, local_y = threadIdx.y;
    int x = blockIdx.x * span + local_x, y = blockIdx.y * span + local_y;

    // BEGIN SOLUTION: Fill the tile, and compute result at node (x, y), if this thread has one.
    // Wrapping also gives the threads past the square's edge the halo that their neighbours need.
    auto load = [&](int x, int y) { return phi[(y + side) % side * side + (x + side) % side]; };
    bool in_span = local_x < span && local_y < span;
    int here = (local_y + m) * PITCH + local_x + m;
    if (in_span) {
        tile[here] = load(x, y);
        if (local_x < m) {
            tile[here - m] = load(x - m, y);
            tile[here + span] = load(x + span, y);
        }
        if (local_y < m) {
            tile[here - m * PITCH] = load(x, y - m);
            tile[here + span * PITCH] = load(x, y + span);
        }
    }
    __syncthreads();

    if (in_span && x < side && y < side) {
        const float* row = tile + here - local_x % m;
        const float* column = tile + here - local_y % m * PITCH;
        float rate = line_rate(row - m, row, row + m, 1, basis, 0, x, y, n, m, spin, swirl)
                   + line_rate(column - m * PITCH, column, column + m * PITCH, PITCH, basis, 1, y, x,
                               n, m, spin, swirl);
        int at = y * side + x;
        result[at] = keep * start[at] + (1.0f - keep) * (tile[here] + dt * rate);
    }
    // END SOLUTION
}
