// Fails with budget: every value goes straight to the global bins.
#define BINS 64

__global__ void histogram(const unsigned int* values, unsigned int* bins, int n) {
    int t = threadIdx.x;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&bins[values[i] / 4], 1);
    }
}
