// Fails with race: one thread overwrites what another has yet to read.
#define BLOCK 256

__global__ void reverse_blocks(float* data, int n) {
    int t = threadIdx.x;
    int start = blockIdx.x * BLOCK;
    int count = min(BLOCK, n - start);

    if (t < count) {
        data[start + t] = data[start + count - 1 - t];
    }
}
