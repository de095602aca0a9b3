// Fails with uninitialized: in a short work-group, the far end of the tile was never set.
#define BLOCK 256

__kernel void reverse_blocks(__global float* data, int n) {
    __local float tile[BLOCK];

    int t = get_local_id(0);
    int start = get_group_id(0) * BLOCK;
    int count = min(BLOCK, n - start);

    if (t < count) {
        tile[t] = data[start + t];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < count) {
        data[start + t] = tile[BLOCK - 1 - t];
    }
}
