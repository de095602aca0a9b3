// Fails with never-written: every work-group works on the first 256 elements.
__kernel void vector_add(__global const float* a, __global const float* b, __global float* c,
                         int n) {
    int i = get_local_id(0);
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}
