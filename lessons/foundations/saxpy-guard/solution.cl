// Launched with (n + 255) / 256 work-groups of 256 work-items.
__kernel void saxpy(int n, float a, __global const float* x, __global float* y) {
    // BEGIN SOLUTION: Update this work-item's element of y, if it has one.
    int i = get_global_id(0);
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
    // END SOLUTION
}
