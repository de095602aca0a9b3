// Fails with race: threads of one block update a shared bin without an atomic.
#define BINS 64

__global__ void histogram(const unsigned int* values, unsigned int* bins, int n) {
    __shared__ unsigned int block_bins[BINS];

    int t = threadIdx.x;
    if (t < BINS) {
        block_bins[t] = 0;
    }
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        block_bins[values[i] / 4]++;
    }
    __syncthreads();

    if (t < BINS) {
        atomicAdd(&bins[t], block_bins[t]);
    }
}
