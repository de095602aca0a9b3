// Fails with race: the tile is read before it is known to be full.
#define BLOCK 256

__global__ void reverse_blocks(float* data, int n) {
    __shared__ float tile[BLOCK];

    int t = threadIdx.x;
    int start = blockIdx.x * BLOCK;
    int count = min(BLOCK, n - start);

    if (t < count) {
        tile[t] = data[start + t];
    }
    if (t < count) {
        data[start + t] = tile[count - 1 - t];
    }
}
