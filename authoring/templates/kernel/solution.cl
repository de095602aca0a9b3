__kernel void measure(__global const float* x, __global const float* y, __global float* lengths, int n) {
    // BEGIN SOLUTION: Find this work-item's index i. If it is below n, compute lengths[i].
    int i = get_global_id(0);
    if (i < n) {
        lengths[i] = sqrt(x[i] * x[i] + y[i] * y[i]);
    }
    // END SOLUTION
}
