#define BLOCK 256

// Launched with one block of BLOCK threads for each run.
__global__ void reverse_blocks(float* data, int n) {
    __shared__ float tile[BLOCK];

    int t = threadIdx.x;
    int start = blockIdx.x * BLOCK;
    // BEGIN SOLUTION: Copy this block's run into the tile, wait, and copy it back reversed.
    int count = min(BLOCK, n - start);

    if (t < count) {
        tile[t] = data[start + t];
    }
    __syncthreads();
    if (t < count) {
        data[start + t] = tile[count - 1 - t];
    }
    // END SOLUTION
}
