// Fails with budget: every value goes straight to the global bins.
#define BINS 64

__kernel void histogram(__global const uint* values, __global uint* bins, int n) {
    int t = get_local_id(0);
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) {
        atomic_add(&bins[values[i] / 4], 1);
    }
}
