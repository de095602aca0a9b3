#define BLOCK 256

// Launched with one work-group of BLOCK work-items for each rod.
__kernel void spread_heat(__global const float* x, __global float* y, int n, int rounds) {
    __local float rod[BLOCK];

    int t = get_local_id(0);
    int i = get_group_id(0) * BLOCK + t;
    bool is_inner = t > 0 && t < BLOCK - 1 && i < n - 1;
    if (i < n) {
        rod[t] = x[i];
    }

    for (int step = 0; step < rounds; step++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        float next = 0.0f;
        if (is_inner) {
            next = 0.25f * rod[t - 1] + 0.5f * rod[t] + 0.25f * rod[t + 1];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (is_inner) {
            rod[t] = next;
        }
    }

    if (i < n) {
        y[i] = rod[t];
    }
}
