// Fails with out-of-bounds: the load is mended, but thread n still stores.
__global__ void difference(const float* samples, float* steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n) {
        steps[i] = samples[min(i + 1, n)] - samples[i];
    }
}
