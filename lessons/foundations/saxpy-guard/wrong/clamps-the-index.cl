// Fails with race: every spare work-item updates the last element.
__kernel void saxpy(int n, float a, __global const float* x, __global float* y) {
    int i = min((int)get_global_id(0), n - 1);
    y[i] = a * x[i] + y[i];
}
