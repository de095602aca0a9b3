// Fails with race: work-items of one work-group update a local bin without an atomic.
#define BINS 64

__kernel void histogram(__global const uint* values, __global uint* bins, int n) {
    __local uint block_bins[BINS];

    int t = get_local_id(0);
    if (t < BINS) {
        block_bins[t] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        block_bins[values[i] / 4]++;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (t < BINS) {
        atomic_add(&bins[t], block_bins[t]);
    }
}
