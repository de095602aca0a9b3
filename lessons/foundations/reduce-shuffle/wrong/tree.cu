// Fails with budget: a tree in shared memory for every 256 elements, as in the exercise before.
#define BLOCK 256
#define PER_THREAD 16

__global__ void block_sums(const float* x, float* sums, int n) {
    __shared__ float partial[BLOCK];

    int t = threadIdx.x;
    float total = 0.0f;
    for (int turn = 0; turn < PER_THREAD; turn++) {
        int i = (blockIdx.x * PER_THREAD + turn) * BLOCK + t;
        partial[t] = i < n ? x[i] : 0.0f;
        __syncthreads();
        for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
            if (t < stride) {
                partial[t] += partial[t + stride];
            }
            __syncthreads();
        }
        total += partial[t];
    }
    if (t == 0) {
        sums[blockIdx.x] = total;
    }
}
