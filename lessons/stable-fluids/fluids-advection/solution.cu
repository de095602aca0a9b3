// Kernels are launched with blocks of 32 x 8 threads, enough to cover the n x n cells.

// The width of a cell, h.
__device__ float spacing(int n) { return 6.2831853f / n; }

// The neighbours of a column or a row. The grid wraps both ways.
__device__ int before(int i, int n) { return i == 0 ? n - 1 : i - 1; }
__device__ int after(int i, int n) { return i == n - 1 ? 0 : i + 1; }

// BEGIN SOLUTION: A function that samples a field can go here. Mark it with __device__.
// The remainder of a negative number is negative, so it takes a second step.
__device__ int wrap(int i, int n) {
    int rest = i % n;
    return rest < 0 ? rest + n : rest;
}

// Bilinear interpolation at any column x and row y. The field has a value every `stride` floats.
__device__ float sample(const float* field, int stride, float x, float y, int n) {
    float whole_x = floorf(x), whole_y = floorf(y);
    float a = x - whole_x, b = y - whole_y;
    int x0 = wrap((int)whole_x, n), x1 = after(x0, n);
    int y0 = wrap((int)whole_y, n), y1 = after(y0, n);
    float upper = (1.0f - a) * field[stride * (y0 * n + x0)] + a * field[stride * (y0 * n + x1)];
    float lower = (1.0f - a) * field[stride * (y1 * n + x0)] + a * field[stride * (y1 * n + x1)];
    return (1.0f - b) * upper + b * lower;
}
// END SOLUTION

__global__ void advect_velocity(const float* u, const float* v, float* next_u, float* next_v,
                                int n, float dt) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    float reach = dt / spacing(n);

    // BEGIN SOLUTION: Compute next_u[i] and next_v[i].
    // Each face holds one component of the flow, and interpolates the other.
    float v_at_u = sample(v, 1, x - 0.5f, y + 0.5f, n);
    float u_at_v = sample(u, 1, x + 0.5f, y - 0.5f, n);
    next_u[i] = sample(u, 1, x - reach * u[i], y - reach * v_at_u, n);
    next_v[i] = sample(v, 1, x - reach * u_at_v, y - reach * v[i], n);
    // END SOLUTION
}

// Cell i has its red, green and blue at 3 * i, 3 * i + 1 and 3 * i + 2.
__global__ void advect_dye(const float* u, const float* v, const float* dye, float* next_dye,
                           int n, float dt) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    float reach = dt / spacing(n);

    // BEGIN SOLUTION: Compute the three colours of cell i in next_dye.
    float from_x = x - reach * 0.5f * (u[i] + u[y * n + after(x, n)]);
    float from_y = y - reach * 0.5f * (v[i] + v[after(y, n) * n + x]);
    for (int channel = 0; channel < 3; channel++) {
        next_dye[3 * i + channel] = sample(dye + channel, 3, from_x, from_y, n);
    }
    // END SOLUTION
}

// ---- The rest is given. ----

// The force. Near a jet, the fluid is drawn towards its velocity and its colour.
__global__ void stir(float* u, float* v, float* dye, int n, float jet_x, float jet_y, float jet_u,
                     float jet_v, float red, float green, float blue) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    float dx = (x + 0.5f) / n - jet_x, dy = (y + 0.5f) / n - jet_y;
    dx -= rintf(dx);
    dy -= rintf(dy);
    float grip = 0.5f * expf(-625.0f * (dx * dx + dy * dy));
    u[i] += grip * (jet_u - u[i]);
    v[i] += grip * (jet_v - v[i]);
    dye[3 * i] += grip * (red - dye[3 * i]);
    dye[3 * i + 1] += grip * (green - dye[3 * i + 1]);
    dye[3 * i + 2] += grip * (blue - dye[3 * i + 2]);
}

// The rest of the step. Each of its passes is a weighted sum, whose weights the host chooses.
__global__ void combine(const float* field, const float* extra, float* result, int n, float centre,
                        float west, float east, float north, float south, float share) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    result[i] = centre * field[i] + share * extra[i]
              + west * field[y * n + before(x, n)] + east * field[y * n + after(x, n)]
              + north * field[before(y, n) * n + x] + south * field[after(y, n) * n + x];
}
