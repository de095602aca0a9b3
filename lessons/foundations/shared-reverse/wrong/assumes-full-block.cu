// Fails with uninitialized: in a short block, the far end of the tile was never set.
#define BLOCK 256

__global__ void reverse_blocks(float* data, int n) {
    __shared__ float tile[BLOCK];

    int t = threadIdx.x;
    int start = blockIdx.x * BLOCK;
    int count = min(BLOCK, n - start);

    if (t < count) {
        tile[t] = data[start + t];
    }
    __syncthreads();
    if (t < count) {
        data[start + t] = tile[BLOCK - 1 - t];
    }
}
