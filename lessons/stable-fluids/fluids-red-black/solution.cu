// Kernels are launched with blocks of 32 x 8 threads, enough to cover the n x n cells.

// The width of a cell, h.
__device__ float spacing(int n) { return 6.2831853f / n; }

// The neighbours of a column or a row. The grid wraps both ways.
__device__ int before(int i, int n) { return i == 0 ? n - 1 : i - 1; }
__device__ int after(int i, int n) { return i == n - 1 ? 0 : i + 1; }

// BEGIN SOLUTION: A function that says where cell (x, y) is stored can go here.
// All the red cells, then all the black ones, each in n rows of n / 2.
__device__ int slot(int x, int y, int n) {
    int colour = (x + y) & 1;
    return (colour * n + y) * (n >> 1) + (x >> 1);
}
// END SOLUTION

__global__ void split(const float* whole, float* parted, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }

    // BEGIN SOLUTION: Copy whole[y * n + x] to its place in parted.
    parted[slot(x, y, n)] = whole[y * n + x];
    // END SOLUTION
}

__global__ void merge(float* whole, const float* parted, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }

    // BEGIN SOLUTION: Copy it back.
    whole[y * n + x] = parted[slot(x, y, n)];
    // END SOLUTION
}

// Half a sweep, on n / 2 x n threads. Thread (k, y) has the k-th cell of that colour in row y.
__global__ void relax(float* parted_pressure, const float* parted_divergence, int n, int colour,
                      float weight) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (2 * k >= n || y >= n) {
        return;
    }

    // BEGIN SOLUTION: Find the cell's column, and update its pressure in place.
    int x = 2 * k + ((y + colour) & 1);
    int i = slot(x, y, n);
    // All four have the other colour, which this launch does not write.
    float around = parted_pressure[slot(before(x, n), y, n)] + parted_pressure[slot(after(x, n), y, n)]
                 + parted_pressure[slot(x, before(y, n), n)] + parted_pressure[slot(x, after(y, n), n)];
    float h = spacing(n);
    float balanced = 0.25f * (around - h * h * parted_divergence[i]);
    parted_pressure[i] += weight * (balanced - parted_pressure[i]);
    // END SOLUTION
}

// ---- The rest is given. ----

__device__ float neighbour_sum(const float* field, int x, int y, int n) {
    return field[y * n + before(x, n)] + field[y * n + after(x, n)]
         + field[before(y, n) * n + x] + field[after(y, n) * n + x];
}

// One sweep of diffusion, for one component of the velocity.
__global__ void diffuse(const float* guess, float* next, const float* start, int n, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;

    next[i] = (start[i] + rate * neighbour_sum(guess, x, y, n)) / (1.0f + 4.0f * rate);
}

__global__ void find_divergence(const float* u, const float* v, float* divergence, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;

    divergence[i] = (u[y * n + after(x, n)] - u[i] + v[after(y, n) * n + x] - v[i]) / spacing(n);
}

__global__ void subtract_gradient(float* u, float* v, const float* pressure, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;

    // In place is safe here, since no thread reads another's velocity.
    float here = pressure[i], h = spacing(n);
    u[i] -= (here - pressure[y * n + before(x, n)]) / h;
    v[i] -= (here - pressure[before(y, n) * n + x]) / h;
}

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

__global__ void advect_velocity(const float* u, const float* v, float* next_u, float* next_v,
                                int n, float dt) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) {
        return;
    }
    int i = y * n + x;
    float reach = dt / spacing(n);

    // Each face holds one component of the flow, and interpolates the other.
    float v_at_u = sample(v, 1, x - 0.5f, y + 0.5f, n);
    float u_at_v = sample(u, 1, x + 0.5f, y - 0.5f, n);
    next_u[i] = sample(u, 1, x - reach * u[i], y - reach * v_at_u, n);
    next_v[i] = sample(v, 1, x - reach * u_at_v, y - reach * v[i], n);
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

    float from_x = x - reach * 0.5f * (u[i] + u[y * n + after(x, n)]);
    float from_y = y - reach * 0.5f * (v[i] + v[after(y, n) * n + x]);
    for (int channel = 0; channel < 3; channel++) {
        next_dye[3 * i + channel] = sample(dye + channel, 3, from_x, from_y, n);
    }
}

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
