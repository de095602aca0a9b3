__global__ void measure(const float* x, const float* y, float* lengths, int n) {
    // BEGIN SOLUTION: Find this thread's index i. If it is below n, compute lengths[i].
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        lengths[i] = sqrtf(x[i] * x[i] + y[i] * y[i]);
    }
    // END SOLUTION
}
