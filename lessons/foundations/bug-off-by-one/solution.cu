// samples has n + 1 elements, and steps has n.
__global__ void difference(const float* samples, float* steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        steps[i] = samples[i + 1] - samples[i];
    }
}
