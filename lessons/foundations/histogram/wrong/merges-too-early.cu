// Fails with race: a bin is handed in while other warps still count.
#define BINS 64

__global__ void histogram(const unsigned int* values, unsigned int* bins, int n) {
    __shared__ unsigned int block_bins[BINS];

    int t = threadIdx.x;
    if (t < BINS) {
        block_bins[t] = 0;
    }
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&block_bins[values[i] / 4], 1);
    }

    if (t < BINS) {
        atomicAdd(&bins[t], block_bins[t]);
    }
}
