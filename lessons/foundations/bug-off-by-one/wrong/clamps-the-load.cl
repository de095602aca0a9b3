// Fails with out-of-bounds: the load is mended, but work-item n still stores.
__kernel void difference(__global const float* samples, __global float* steps, int n) {
    int i = get_global_id(0);
    if (i <= n) {
        steps[i] = samples[min(i + 1, n)] - samples[i];
    }
}
