// Fails with never-written: the guard now keeps out the last step too.
__kernel void difference(__global const float* samples, __global float* steps, int n) {
    int i = get_global_id(0);
    if (i < n - 1) {
        steps[i] = samples[i + 1] - samples[i];
    }
}
