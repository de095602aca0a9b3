// Fails with budget: each work-item takes a run of its own, so a warp reads far apart.
__kernel void relu(__global const float* x, __global float* y, int n) {
    int share = (n + 255) / 256;
    int first = get_global_id(0) * share;
    for (int i = first; i < min(first + share, n); i++) {
        y[i] = fmax(x[i], 0.0f);
    }
}
