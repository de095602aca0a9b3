// Fails with out-of-bounds: the loads come before the guard.
__kernel void saxpy(int n, float a, __global const float* x, __global float* y) {
    int i = get_global_id(0);
    float updated = a * x[i] + y[i];
    if (i < n) {
        y[i] = updated;
    }
}
