// Fails with race: the last warp is trusted to keep in step without barriers.
#define BLOCK 256

__global__ void block_sums(const float* x, float* sums, int n) {
    __shared__ float partial[BLOCK];

    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    partial[t] = i < n ? x[i] : 0.0f;
    __syncthreads();

    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        if (stride > 32) __syncthreads();
    }

    if (t == 0) {
        sums[blockIdx.x] = partial[0];
    }
}
