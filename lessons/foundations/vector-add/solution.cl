// Launched with work-groups of 256 work-items, and at least n work-items in all.
__kernel void vector_add(__global const float* a, __global const float* b, __global float* c,
                         int n) {
    // BEGIN SOLUTION: Find this work-item's index i. If it is below n, compute c[i].
    int i = get_global_id(0);
    if (i < n) {
        c[i] = a[i] + b[i];
    }
    // END SOLUTION
}
