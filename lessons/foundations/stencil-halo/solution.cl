#define BLOCK 256
#define RADIUS 3

// Launched with work-groups of BLOCK work-items, and at least n work-items in all.
__kernel void window_sum(__global const float* x, __global float* y, int n) {
    __local float tile[BLOCK + 2 * RADIUS];

    int t = get_local_id(0);
    int start = get_group_id(0) * BLOCK;
    // BEGIN SOLUTION: Fill the tile, halo and all. Then sum this work-item's window from it.
    for (int slot = t; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        int i = start + slot - RADIUS;
        tile[slot] = (i >= 0 && i < n) ? x[i] : 0.0f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (start + t < n) {
        float sum = 0.0f;
        for (int d = 0; d <= 2 * RADIUS; d++) {
            sum += tile[t + d];
        }
        y[start + t] = sum;
    }
    // END SOLUTION
}
