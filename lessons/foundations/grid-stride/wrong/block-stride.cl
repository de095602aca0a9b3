// Fails with budget: the stride is one work-group, so both work-groups do nearly everything.
__kernel void relu(__global const float* x, __global float* y, int n) {
    int stride = get_local_size(0);
    for (int i = get_global_id(0); i < n; i += stride) {
        y[i] = fmax(x[i], 0.0f);
    }
}
