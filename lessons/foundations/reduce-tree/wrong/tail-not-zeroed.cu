// Fails with uninitialized: the spare threads leave their slots unset.
#define BLOCK 256

__global__ void block_sums(const float* x, float* sums, int n) {
    __shared__ float partial[BLOCK];

    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    if (i < n) partial[t] = x[i];
    __syncthreads();

    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        __syncthreads();
    }

    if (t == 0) {
        sums[blockIdx.x] = partial[0];
    }
}
