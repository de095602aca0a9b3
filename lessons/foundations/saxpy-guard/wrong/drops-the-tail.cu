// Fails with wrong-output: the last, partly filled block does nothing.
__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 256 * 256) {
        y[i] = a * x[i] + y[i];
    }
}
