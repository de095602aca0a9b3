#define BLOCK 256
#define PER_THREAD 4
#define LOWEST -3.4e38f

// Every thread of the block must call this, and each gets the largest of their values, or their sum.
__device__ float across_block(float value, bool is_maximum, float* partial) {
    // BEGIN SOLUTION: Reduce in partial, and leave it safe for the next call to overwrite.
    int t = threadIdx.x;
    partial[t] = value;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            float other = partial[t + stride];
            partial[t] = is_maximum ? fmaxf(partial[t], other) : partial[t] + other;
        }
        __syncthreads();
    }
    value = partial[0];
    // Thread 0 must not begin the next reduction before all have read this one.
    __syncthreads();
    // END SOLUTION
    return value;
}

// Launched with one block of BLOCK threads for each row. columns is at most BLOCK * PER_THREAD.
__global__ void softmax(const float* x, float* y, int columns) {
    __shared__ float partial[BLOCK];

    int t = threadIdx.x;
    int start = blockIdx.x * columns;
    // BEGIN SOLUTION: Load this thread's scores, find the row's maximum and then its sum, and store.
    // These loops unroll, so every index is a constant and the array lives in registers.
    float mine[PER_THREAD];
    float largest = LOWEST;
    for (int k = 0; k < PER_THREAD; k++) {
        int column = k * BLOCK + t;
        mine[k] = column < columns ? x[start + column] : LOWEST;
        largest = fmaxf(largest, mine[k]);
    }
    largest = across_block(largest, true, partial);

    float sum = 0.0f;
    for (int k = 0; k < PER_THREAD; k++) {
        mine[k] = k * BLOCK + t < columns ? expf(mine[k] - largest) : 0.0f;
        sum += mine[k];
    }
    sum = across_block(sum, false, partial);

    for (int k = 0; k < PER_THREAD; k++) {
        int column = k * BLOCK + t;
        if (column < columns) {
            y[start + column] = mine[k] / sum;
        }
    }
    // END SOLUTION
}
