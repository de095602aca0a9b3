// Fails with out-of-bounds: the spare work-items of the last work-group run past the end.
__kernel void vector_add(__global const float* a, __global const float* b, __global float* c,
                         int n) {
    int i = get_global_id(0);
    c[i] = a[i] + b[i];
}
