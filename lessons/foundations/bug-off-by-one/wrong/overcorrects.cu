// Fails with never-written: the guard now keeps out the last step too.
__global__ void difference(const float* samples, float* steps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n - 1) {
        steps[i] = samples[i + 1] - samples[i];
    }
}
