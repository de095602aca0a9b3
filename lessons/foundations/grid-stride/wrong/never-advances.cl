// Fails with endless-loop: the index is set to the stride, not advanced by it.
__kernel void relu(__global const float* x, __global float* y, int n) {
    int stride = get_global_size(0);
    for (int i = get_global_id(0); i < n; i = stride) {
        y[i] = fmax(x[i], 0.0f);
    }
}
