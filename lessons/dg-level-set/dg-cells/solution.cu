// A cell has m = k + 1 nodes along each side, and the square has side = n * m.
// The rows of the table `basis`, each of m floats. Row STIFFNESS + i belongs to node i.
enum { NODES, WEIGHTS, LOW, HIGH, STIFFNESS };

// The velocity along axis 0 (x) or 1 (y), at a place along that axis and across it.
__device__ float flow(int axis, float along, float across, float spin, float swirl) {
    float bump = along * (1.0f - along);
    float vortex = 128.0f * bump * bump * across * (1.0f - across) * (1.0f - 2.0f * across);
    return (2 * axis - 1) * (spin * (across - 0.5f) - swirl * vortex);
}

constexpr int MAX_M = 5;

// Launched with blocks of 8 x 8 threads, enough to cover the n x n cells.
__global__ void stage(const float* phi, const float* basis, const float* start, float* result,
                      int n, int k, float dt, float spin, float swirl, float keep) {
    int cell_x = blockIdx.x * blockDim.x + threadIdx.x;
    int cell_y = blockIdx.y * blockDim.y + threadIdx.y;
    if (cell_x >= n || cell_y >= n) {
        return;
    }
    int m = k + 1, side = n * m;
    float h = 1.0f / n;

    // BEGIN SOLUTION: Compute result at each of the cell's m x m nodes.
    float rate[MAX_M * MAX_M] = {0.0f};
    for (int axis = 0; axis < 2; axis++) {
        // One piece of code serves both axes, with the strides swapped.
        int cell = axis == 0 ? cell_x : cell_y, other = axis == 0 ? cell_y : cell_x;
        int stride = axis == 0 ? 1 : side, line_stride = axis == 0 ? side : 1;
        int before = (cell + n - 1) % n, after = (cell + 1) % n;

        for (int j = 0; j < m; j++) {
            const float* line = phi + (other * m + j) * line_stride;
            float across = (other + basis[NODES * m + j]) * h;
            float flux[MAX_M], below = 0.0f, own_low = 0.0f, own_high = 0.0f, above = 0.0f;
            for (int l = 0; l < m; l++) {
                float value = line[(cell * m + l) * stride];
                flux[l] = value * flow(axis, (cell + basis[NODES * m + l]) * h, across, spin, swirl);
                below += basis[HIGH * m + l] * line[(before * m + l) * stride];
                own_low += basis[LOW * m + l] * value;
                own_high += basis[HIGH * m + l] * value;
                above += basis[LOW * m + l] * line[(after * m + l) * stride];
            }
            float entering = flow(axis, cell * h, across, spin, swirl);
            float leaving = flow(axis, (cell + 1) * h, across, spin, swirl);
            entering *= entering > 0.0f ? below : own_low;
            leaving *= leaving > 0.0f ? own_high : above;

            for (int i = 0; i < m; i++) {
                float sum = (basis[LOW * m + i] * entering - basis[HIGH * m + i] * leaving)
                          / basis[WEIGHTS * m + i];
                for (int l = 0; l < m; l++) {
                    sum += basis[(STIFFNESS + i) * m + l] * flux[l];
                }
                rate[axis == 0 ? j * m + i : i * m + j] += sum * n;
            }
        }
    }
    for (int j = 0; j < m; j++) {
        for (int i = 0; i < m; i++) {
            int at = (cell_y * m + j) * side + cell_x * m + i;
            result[at] = keep * start[at] + (1.0f - keep) * (phi[at] + dt * rate[j * m + i]);
        }
    }
    // END SOLUTION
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
