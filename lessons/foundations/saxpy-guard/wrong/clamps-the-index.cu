// Fails with race: every spare thread updates the last element.
__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = min(blockIdx.x * blockDim.x + threadIdx.x, n - 1);
    y[i] = a * x[i] + y[i];
}
