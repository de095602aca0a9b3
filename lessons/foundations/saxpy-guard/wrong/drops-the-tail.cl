// Fails with wrong-output: the last, partly filled work-group does nothing.
__kernel void saxpy(int n, float a, __global const float* x, __global float* y) {
    int i = get_global_id(0);
    if (i < n / 256 * 256) {
        y[i] = a * x[i] + y[i];
    }
}
