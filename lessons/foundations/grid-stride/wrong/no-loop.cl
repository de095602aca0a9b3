// Fails with never-written: only the first 256 elements have a work-item.
__kernel void relu(__global const float* x, __global float* y, int n) {
    int i = get_global_id(0);
    if (i < n) {
        y[i] = fmax(x[i], 0.0f);
    }
}
