#define BLOCK 256

// Launched with one work-group of BLOCK work-items for each run.
__kernel void delta_encode(__global const float* x, __global float* y, int n) {
    __local float tile[BLOCK];

    int t = get_local_id(0);
    int i = get_group_id(0) * BLOCK + t;
    if (i < n) {
        tile[t] = x[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) {
        float before = t > 0 ? tile[t - 1] : 0.0f;
        y[i] = tile[t] - before;
    }
}
