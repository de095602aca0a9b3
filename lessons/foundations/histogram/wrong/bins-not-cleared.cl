// Fails with uninitialized: local memory does not start at zero.
#define BINS 64

__kernel void histogram(__global const uint* values, __global uint* bins, int n) {
    __local uint block_bins[BINS];

    int t = get_local_id(0);

    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        atomic_add(&block_bins[values[i] / 4], 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (t < BINS) {
        atomic_add(&bins[t], block_bins[t]);
    }
}
