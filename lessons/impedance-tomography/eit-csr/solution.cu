#define BLOCK 128
#define PATTERNS 16

// q = K p. Launched with enough blocks for one thread per row.
__global__ void multiply(const int* starts, const int* columns, const float* values, const float* diagonal,
                         const float* p, float* q, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Compute q[row].
    if (row < n) {
        float sum = diagonal[row] * p[row];
        int end = starts[row + 1];
        for (int k = starts[row]; k < end; k++) {
            sum += values[k] * p[columns[k]];
        }
        q[row] = sum;
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

// z = r / diagonal.
__global__ void precondition(const float* diagonal, const float* r, float* z, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row < n) {
        z[row] = r[row] / diagonal[row];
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
