// Fails with budget: one work-item does all the work, a float to a sector.
__kernel void vector_add(__global const float* a, __global const float* b, __global float* c,
                         int n) {
    int i = get_global_id(0);
    if (i == 0) {
        for (int j = 0; j < n; j++) c[j] = a[j] + b[j];
    }
}
