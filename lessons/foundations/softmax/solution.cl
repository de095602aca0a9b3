#define BLOCK 256
#define PER_THREAD 4
#define LOWEST -3.4e38f

// Every work-item of the work-group must call this, and each gets the largest of their values, or their sum.
float across_block(float value, bool is_maximum, __local float* partial) {
    // BEGIN SOLUTION: Reduce in partial, and leave it safe for the next call to overwrite.
    int t = get_local_id(0);
    partial[t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            float other = partial[t + stride];
            partial[t] = is_maximum ? fmax(partial[t], other) : partial[t] + other;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    value = partial[0];
    // Work-item 0 must not begin the next reduction before all have read this one.
    barrier(CLK_LOCAL_MEM_FENCE);
    // END SOLUTION
    return value;
}

// Launched with one work-group of BLOCK work-items for each row. columns is at most BLOCK * PER_THREAD.
__kernel void softmax(__global const float* x, __global float* y, int columns) {
    __local float partial[BLOCK];

    int t = get_local_id(0);
    int start = get_group_id(0) * columns;
    // BEGIN SOLUTION: Load this work-item's scores, find the row's maximum and then its sum, and store.
    // These loops unroll, so every index is a constant and the array lives in registers.
    float mine[PER_THREAD];
    float largest = LOWEST;
    for (int k = 0; k < PER_THREAD; k++) {
        int column = k * BLOCK + t;
        mine[k] = column < columns ? x[start + column] : LOWEST;
        largest = fmax(largest, mine[k]);
    }
    largest = across_block(largest, true, partial);

    float sum = 0.0f;
    for (int k = 0; k < PER_THREAD; k++) {
        mine[k] = k * BLOCK + t < columns ? exp(mine[k] - largest) : 0.0f;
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
