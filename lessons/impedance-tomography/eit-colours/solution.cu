/* HOST SCRIPT
let n = 1 + 4 * rings * (rings + 1);
let blocks = ceil_div(n, 128);

// Colour c has the rows from bounds[c] up to bounds[c + 1].
let bounds = [];
for c in 0..=4 {
    bounds.push(read(colour_starts, c));
}
launch("pack", blocks, 128, [slice_starts, row_starts, row_columns, row_values, columns, values, n]);
zero(potentials);
zero(rz);

for pattern in 0..patterns {
    zero(q);
    launch("begin", 1, 128, [electrodes, q, r, n, pattern]);
    for iteration in 0..iterations {
        // BEGIN SOLUTION: Make z from r: sweep the colours 0, 1, 2, 3, and then 2, 1, 0.
        // Up through the colours and back. On the way up, only the earlier colours have a z yet.
        for visit in 0..7 {
            let colour = min(visit, 6 - visit);
            let first = bounds[colour];
            let end = bounds[colour + 1];
            let known = if visit < 4 { first } else { n };
            let grid = ceil_div(end - first / 32 * 32, 128);
            launch("sweep", grid, 128, [slice_starts, columns, values, diagonal, r, z, n, first, end, known]);
        }
        // END SOLUTION
        launch("turn", 1, 128, [r, z, rz, p, n, pattern, iteration]);
        launch("multiply", blocks, 128, [slice_starts, columns, values, diagonal, p, q, n]);
        launch("descend", 1, 128, [p, q, rz, potentials, r, n, pattern, iteration]);
    }
}
launch("show", blocks, 128, [potentials, shown, n]);
*/

#define BLOCK 128
#define PATTERNS 16
#define SLICE 32

// Solves the rows from `first` up to `end` for their own z, from those z whose index is below `known`.
// The threads begin at the start of the slice that holds row `first`.
__global__ void sweep(const int* starts, const int* columns, const float* values, const float* diagonal,
                      const float* r, float* z, int n, int first, int end, int known) {
    // BEGIN SOLUTION: Find this thread's row, and if it is in the range, solve it.
    int row = first / SLICE * SLICE + blockIdx.x * BLOCK + threadIdx.x;
    if (row >= first && row < end) {
        float rest = r[row];
        int slice_end = starts[row / SLICE + 1];
        for (int k = starts[row / SLICE] + row % SLICE; k < slice_end; k += SLICE) {
            int column = columns[k];
            if (column < known) {
                rest -= values[k] * z[column];
            }
        }
        z[row] = rest / diagonal[row];
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

// Copies the rows into slices. Slice s has the places from starts[s] up to starts[s + 1].
__global__ void pack(const int* starts, const int* row_starts, const int* row_columns,
                     const float* row_values, int* columns, float* values, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row < n) {
        int entry = row_starts[row], row_end = row_starts[row + 1];
        int end = starts[row / SLICE + 1];
        for (int k = starts[row / SLICE] + row % SLICE; k < end; k += SLICE, entry++) {
            // Padding names the row itself, which is safe to read and adds nothing.
            columns[k] = entry < row_end ? row_columns[entry] : row;
            values[k] = entry < row_end ? row_values[entry] : 0.0f;
        }
    }
}

// q = K p. Launched with enough blocks for one thread per row.
__global__ void multiply(const int* starts, const int* columns, const float* values, const float* diagonal,
                         const float* p, float* q, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row < n) {
        float sum = diagonal[row] * p[row];
        int end = starts[row / SLICE + 1];
        for (int k = starts[row / SLICE] + row % SLICE; k < end; k += SLICE) {
            sum += values[k] * p[columns[k]];
        }
        q[row] = sum;
    }
}

// Gives each of a block's threads the sum of all their values. The whole block must call it.
__device__ float block_sum(float value, float* slots, int threads) {
    int t = threadIdx.x;
    slots[t] = value;
    __syncthreads();
    for (int stride = threads / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            slots[t] += slots[t + stride];
        }
        __syncthreads();
    }
    value = slots[0];
    __syncthreads();
    return value;
}

// above / below, or zero once the residual has vanished and that would be 0 / 0.
__device__ float ratio(float above, float below) {
    return below > 1e-30f ? above / below : 0.0f;
}

// The three kernels of conjugate gradients have a block for each pattern that is being solved. Block b has
// pattern first + b, and vector b of p, q, r and z. rz keeps every pattern's r.z of every iteration.

// r = currents - q, where q is K times the first guess.
__global__ void begin(const int* electrodes, const float* q, float* r, int n, int first) {
    int pattern = first + blockIdx.x, base = blockIdx.x * n;
    int inlet = electrodes[pattern], outlet = electrodes[(pattern + 1) % PATTERNS];
    for (int i = threadIdx.x; i < n; i += BLOCK) {
        r[base + i] = (i == inlet) - (i == outlet) - q[base + i];
    }
}

// p = z + beta p.
__global__ void turn(const float* r, const float* z, float* rz, float* p, int n, int first, int iteration) {
    __shared__ float slots[BLOCK];
    int slot = iteration * PATTERNS + first + blockIdx.x, base = blockIdx.x * n;
    float sum = 0.0f;
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        sum += r[i] * z[i];
    }
    sum = block_sum(sum, slots, BLOCK);
    if (threadIdx.x == 0) {
        rz[slot] = sum;
    }
    float beta = iteration > 0 ? ratio(sum, rz[slot - PATTERNS]) : 0.0f;
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        p[i] = iteration > 0 ? z[i] + beta * p[i] : z[i];
    }
}

// x += alpha p and r -= alpha q.
__global__ void descend(const float* p, const float* q, const float* rz, float* x, float* r, int n,
                        int first, int iteration) {
    __shared__ float slots[BLOCK];
    int slot = iteration * PATTERNS + first + blockIdx.x, base = blockIdx.x * n;
    float sum = 0.0f;
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        sum += p[i] * q[i];
    }
    float alpha = ratio(rz[slot], block_sum(sum, slots, BLOCK));
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        x[first * n + i] += alpha * p[i];
        r[i] -= alpha * q[i];
    }
}

// For the picture: the potentials of pattern 0.
__global__ void show(const float* potentials, float* shown, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row < n) {
        shown[row] = potentials[row];
    }
}
