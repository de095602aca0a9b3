// Fails with budget: the stride is one block, so both blocks do nearly everything.
__global__ void relu(const float* x, float* y, int n) {
    int stride = blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        y[i] = fmaxf(x[i], 0.0f);
    }
}
