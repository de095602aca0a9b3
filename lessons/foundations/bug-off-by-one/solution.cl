// samples has n + 1 elements, and steps has n.
__kernel void difference(__global const float* samples, __global float* steps, int n) {
    int i = get_global_id(0);
    if (i < n) {
        steps[i] = samples[i + 1] - samples[i];
    }
}
