// Fails with budget: the working threads are spread over every warp.
#define BLOCK 256

__global__ void block_sums(const float* x, float* sums, int n) {
    __shared__ float partial[BLOCK];

    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    partial[t] = i < n ? x[i] : 0.0f;
    __syncthreads();

    for (int stride = 1; stride < BLOCK; stride *= 2) {
        if (t % (2 * stride) == 0) {
            partial[t] += partial[t + stride];
        }
        __syncthreads();
    }

    if (t == 0) {
        sums[blockIdx.x] = partial[0];
    }
}
