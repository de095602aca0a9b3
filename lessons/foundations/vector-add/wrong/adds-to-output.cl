// Fails with uninitialized: nothing has set c before the kernel runs.
__kernel void vector_add(__global const float* a, __global const float* b, __global float* c,
                         int n) {
    int i = get_global_id(0);
    if (i < n) {
        c[i] += a[i] + b[i];
    }
}
