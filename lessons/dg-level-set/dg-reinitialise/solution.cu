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
}

// For the application, on one block of 256 threads: how far the area where phi > 0.5 is from `exact`.
__global__ void measure(const float* phi, const float* basis, float* area_error, int n, int k,
                        int slot, float exact) {
    __shared__ float parts[256];
    int m = k + 1, side = n * m;
    float area = 0.0f;
    for (int at = threadIdx.x; at < side * side; at += 256) {
        area += phi[at] > 0.5f ? basis[WEIGHTS * m + at % m] * basis[WEIGHTS * m + at / side % m] : 0.0f;
    }
    parts[threadIdx.x] = area;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int other = 1; other < 256; other++) {
            area += parts[other];
        }
        area_error[slot] = 100.0f * (area / (n * n * exact) - 1.0f);
    }
}

// ---- Reinitialisation. Kernels have blocks of 16 x 16 threads, and a thread for each node. ----
// `normals` and `flux` each hold two fields: all the x parts, then all the y parts.

// What node (x, y) gains along an axis, -df/dx, from a flux f whose value on a face is
// mean * (the sum of its two sides) + jump * (the lower side less the higher).
// With `mean` of 0, the values inside the cell do not count either.
__device__ float inflow(const float* f, const float* basis, int axis, int x, int y, int n, int m,
                        float mean, float jump) {
    int side = n * m, along = axis == 0 ? x : y, stride = axis == 0 ? 1 : side;
    int i = along % m, own = along - i, before = (own + side - m) % side, after = (own + m) % side;
    const float* line = f + (axis == 0 ? y * side : x);
    float sum = 0.0f, entering = 0.0f, leaving = 0.0f;
    for (int l = 0; l < m; l++) {
        float value = line[(own + l) * stride];
        float lower = (mean + jump) * basis[HIGH * m + l], higher = (mean - jump) * basis[LOW * m + l];
        sum += 2.0f * mean * basis[(STIFFNESS + i) * m + l] * value;
        entering += lower * line[(before + l) * stride] + higher * value;
        leaving += lower * value + higher * line[(after + l) * stride];
    }
    float faces = basis[LOW * m + i] * entering - basis[HIGH * m + i] * leaving;
    return (sum + faces / basis[WEIGHTS * m + i]) * n;
}

__device__ float slope(const float* f, const float* basis, int axis, int x, int y, int n, int m) {
    return -inflow(f, basis, axis, x, y, n, m, 0.5f, 0.0f);
}

__device__ float leak(const float* f, const float* basis, int axis, int x, int y, int n, int m) {
    return inflow(f, basis, axis, x, y, n, m, 0.0f, 0.5f);
}

__global__ void find_normals(const float* phi, const float* basis, float* normals, int n, int k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int m = k + 1, side = n * m, at = y * side + x;
    if (x >= side || y >= side) {
        return;
    }

    // BEGIN SOLUTION: Compute both parts of the normal.
    float gx = slope(phi, basis, 0, x, y, n, m), gy = slope(phi, basis, 1, x, y, n, m);
    float least = 0.001f * n;
    float scale = rsqrtf(gx * gx + gy * gy + least * least);
    normals[at] = gx * scale;
    normals[side * side + at] = gy * scale;
    // END SOLUTION
}

__global__ void find_flux(const float* phi, const float* basis, const float* normals, float* flux,
                          int n, int k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int m = k + 1, side = n * m, at = y * side + x;
    if (x >= side || y >= side) {
        return;
    }

    // BEGIN SOLUTION: Compute both parts of the flux.
    float nx = normals[at], ny = normals[side * side + at], value = phi[at];
    float steepness = nx * slope(phi, basis, 0, x, y, n, m) + ny * slope(phi, basis, 1, x, y, n, m);
    float push = value * (1.0f - value) - 0.5f / n * steepness;
    flux[at] = push * nx;
    flux[side * side + at] = push * ny;
    // END SOLUTION
}

__global__ void relax(const float* phi, const float* basis, const float* flux, float* result,
                      int n, int k) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int m = k + 1, side = n * m, at = y * side + x;
    if (x >= side || y >= side) {
        return;
    }

    // BEGIN SOLUTION: Compute result[at].
    float rate = 0.0f;
    for (int axis = 0; axis < 2; axis++) {
        rate += leak(phi, basis, axis, x, y, n, m)
              - slope(flux + axis * side * side, basis, axis, x, y, n, m);
    }
    result[at] = phi[at] + rate / (2 * m * m * m * n);
    // END SOLUTION
}
