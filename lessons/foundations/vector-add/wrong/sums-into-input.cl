// Fails with input-changed: a is used as scratch space.
__kernel void vector_add(__global float* a, __global const float* b, __global float* c, int n) {
    int i = get_global_id(0);
    if (i < n) {
        a[i] += b[i];
        c[i] = a[i];
    }
}
