// Fails with endless-loop: the index is set to the stride, not advanced by it.
__global__ void relu(const float* x, float* y, int n) {
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i = stride) {
        y[i] = fmaxf(x[i], 0.0f);
    }
}
