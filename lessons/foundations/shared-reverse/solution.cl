#define BLOCK 256

// Launched with one work-group of BLOCK work-items for each run.
__kernel void reverse_blocks(__global float* data, int n) {
    __local float tile[BLOCK];

    int t = get_local_id(0);
    int start = get_group_id(0) * BLOCK;
    // BEGIN SOLUTION: Copy this work-group's run into the tile, wait, and copy it back reversed.
    int count = min(BLOCK, n - start);

    if (t < count) {
        tile[t] = data[start + t];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < count) {
        data[start + t] = tile[count - 1 - t];
    }
    // END SOLUTION
}
