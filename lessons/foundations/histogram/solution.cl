#define BINS 64

// Launched with one work-group of 256 work-items for every 1024 values. bins starts at zero.
__kernel void histogram(__global const uint* values, __global uint* bins, int n) {
    __local uint block_bins[BINS];

    int t = get_local_id(0);
    // BEGIN SOLUTION: Clear block_bins, count this work-group's values into it, and add it to bins.
    if (t < BINS) {
        block_bins[t] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        atomic_add(&block_bins[values[i] / 4], 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (t < BINS) {
        atomic_add(&bins[t], block_bins[t]);
    }
    // END SOLUTION
}
