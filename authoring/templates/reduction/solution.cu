#define BLOCK 256

__global__ void block_max(const float* values, float* maxima, int count) {
    __shared__ float slots[BLOCK];

    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    // BEGIN SOLUTION: Fill slots, fold it in half until one value is left, and store that.
    slots[t] = values[i < count ? i : 0];
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) {
            slots[t] = fmaxf(slots[t], slots[t + stride]);
        }
    }
    if (t == 0) {
        maxima[blockIdx.x] = slots[0];
    }
    // END SOLUTION
}
