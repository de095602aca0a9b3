#define BLOCK 256

// Launched with one block of BLOCK threads for each element of sums.
__global__ void block_sums(const float* x, float* sums, int n) {
    __shared__ float partial[BLOCK];

    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    // BEGIN SOLUTION: Fill partial, fold it in half until one value is left, and store that.
    partial[t] = i < n ? x[i] : 0.0f;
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
    // END SOLUTION
}
