constexpr int BLOCK = 128;
// The most vectors in the basis.
constexpr int MOST = 16;

// Launched with a thread for each of the `size` nodes. `partial` has a row of gridDim.x for each k.
__global__ void dots(const float* basis, const float* w, float* partial, int size, int count) {
    __shared__ float tile[MOST][BLOCK];
    int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    // BEGIN SOLUTION: For each k below count, store the block's part of w . (basis vector k).
    float own = i < size ? w[i] : 0.0f;
    for (int k = 0; k < count; k++) {
        tile[k][t] = i < size ? own * basis[k * size + i] : 0.0f;
    }
    // One barrier serves a level of all the trees.
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) {
            for (int k = 0; k < count; k++) {
                tile[k][t] += tile[k][t + stride];
            }
        }
    }
    if (t == 0) {
        for (int k = 0; k < count; k++) {
            partial[k * gridDim.x + blockIdx.x] = tile[k][0];
        }
    }
    // END SOLUTION
}

__global__ void subtract(const float* basis, const float* sums, float* w, int size, int count,
                         int first) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: For each k below count, take sums[first + k] times basis vector k from w.
    if (i < size) {
        float rest = w[i];
        for (int k = 0; k < count; k++) {
            rest -= sums[first + k] * basis[k * size + i];
        }
        w[i] = rest;
    }
    // END SOLUTION
}

// Element i of Av. The wind's slope is taken from the west, where it comes from.
__device__ float stencil(const float* v, int i, int n, float drift) {
    int x = i % n, y = i / n;
    float own = v[i];
    return (1.0f + drift) * (own - (x > 0 ? v[i - 1] : 0.0f)) + (own - (x < n - 1 ? v[i + 1] : 0.0f))
         + (own - (y > 0 ? v[i - n] : 0.0f)) + (own - (y < n - 1 ? v[i + n] : 0.0f));
}

__global__ void multiply(const float* vectors, float* w, int n, float drift, int row) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n * n) w[i] = stencil(vectors + row * n * n, i, n, drift);
}

__global__ void residual(const float* vectors, float* w, const float* b, int n, float drift) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n * n) w[i] = b[i] - stencil(vectors, i, n, drift);
}

// Every thread of the block must call this. It stores the sum of their values.
__device__ void store_sum(float value, float* total) {
    __shared__ float tree[BLOCK];
    int t = threadIdx.x;
    tree[t] = value;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) tree[t] += tree[t + stride];
    }
    if (t == 0) *total = tree[0];
}

__global__ void squares(const float* w, float* partial, int size) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    float value = i < size ? w[i] : 0.0f;
    store_sum(value * value, partial + blockIdx.x);
}

// Launched with a block for each row of `partial`.
__global__ void gather(const float* partial, float* sums, int blocks, int first) {
    float mine = 0.0f;
    for (int block = threadIdx.x; block < blocks; block += BLOCK) {
        mine += partial[blockIdx.x * blocks + block];
    }
    store_sum(mine, sums + first + blockIdx.x);
}

// A solver that has found the exact answer divides zero by zero, and should then stand still.
__device__ float ratio(float a, float b) { return b == 0.0f ? 0.0f : a / b; }

__global__ void normalise(const float* w, const float* sums, float* basis, int size, int row) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < size) basis[row * size + i] = ratio(w[i], sqrtf(sums[2 * MOST]));
}

// One thread keeps the small least-squares problem triangular. `small` has a row for each of its
// columns, and then the rotations and the right side.
__global__ void rotate(float* sums, float* small, float* history, int count, int slot, int restart) {
    constexpr int PITCH = MOST + 1;
    float *cosines = small + MOST * PITCH, *sines = cosines + PITCH, *goal = sines + PITCH;
    float norm = sqrtf(sums[2 * MOST]);
    if (count == 0) {
        goal[0] = history[slot] = norm;
        return;
    }
    int j = count - 1;
    float entry = sums[0] + sums[MOST];
    for (int k = 0; k < j; k++) {
        float next = sums[k + 1] + sums[MOST + k + 1];
        small[j * PITCH + k] = cosines[k] * entry + sines[k] * next;
        entry = cosines[k] * next - sines[k] * entry;
    }
    float diagonal = sqrtf(entry * entry + norm * norm);
    small[j * PITCH + j] = diagonal;
    cosines[j] = ratio(entry, diagonal);
    sines[j] = ratio(norm, diagonal);
    goal[count] = -sines[j] * goal[j];
    goal[j] *= cosines[j];
    history[slot] = fabsf(goal[count]);

    // At the end of a cycle, solve it.
    if (count == restart) {
        for (; j >= 0; j--) {
            sums[j] = -ratio(goal[j], small[j * PITCH + j]);
            for (int k = 0; k < j; k++) goal[k] += sums[j] * small[j * PITCH + k];
        }
    }
}
