// Fails with wrong-output: three quarters of the values have no thread.
#define BINS 64

__global__ void histogram(const unsigned int* values, unsigned int* bins, int n) {
    __shared__ unsigned int block_bins[BINS];

    int t = threadIdx.x;
    if (t < BINS) {
        block_bins[t] = 0;
    }
    __syncthreads();

    int i = blockIdx.x * blockDim.x + t;
    if (i < n) {
        atomicAdd(&block_bins[values[i] / 4], 1);
    }
    __syncthreads();

    if (t < BINS) {
        atomicAdd(&bins[t], block_bins[t]);
    }
}
