// Launched with 2 work-groups of 128 work-items, whatever n is.
__kernel void relu(__global const float* x, __global float* y, int n) {
    // BEGIN SOLUTION: Loop over this work-item's share of the elements. fmax(a, b) gives the larger float.
    int stride = get_global_size(0);
    for (int i = get_global_id(0); i < n; i += stride) {
        y[i] = fmax(x[i], 0.0f);
    }
    // END SOLUTION
}
