// Fails with budget: each thread fetches its two lines of three cells from global memory.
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

// One stage at node (x, y), straight from global memory.
__device__ void update(const float* phi, const float* basis, const float* start, float* result,
                       int x, int y, int n, int m, float dt, float spin, float swirl, float keep) {
    int side = n * m, left = x - x % m, top = y - y % m, at = y * side + x;
    const float *row = phi + y * side, *column = phi + x;
    float rate = line_rate(row + (left + side - m) % side, row + left, row + (left + m) % side, 1,
                           basis, 0, x, y, n, m, spin, swirl)
               + line_rate(column + (top + side - m) % side * side, column + top * side,
                           column + (top + m) % side * side, side, basis, 1, y, x, n, m, spin, swirl);
    result[at] = keep * start[at] + (1.0f - keep) * (phi[at] + dt * rate);
}

__global__ void stage(const float* phi, const float* basis, const float* start, float* result,
                      int n, int k, float dt, float spin, float swirl, float keep) {
    int m = k + 1, span = 16 / m * m;
    int x = blockIdx.x * span + threadIdx.x, y = blockIdx.y * span + threadIdx.y;
    if (threadIdx.x < span && threadIdx.y < span && x < n * m && y < n * m) {
        update(phi, basis, start, result, x, y, n, m, dt, spin, swirl, keep);
    }
}
