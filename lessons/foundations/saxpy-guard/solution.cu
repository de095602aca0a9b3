// Launched with (n + 255) / 256 blocks of 256 threads.
__global__ void saxpy(int n, float a, const float* x, float* y) {
    // BEGIN SOLUTION: Update this thread's element of y, if it has one.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
    // END SOLUTION
}
