#define BLOCK 256
#define PER_THREAD 16
#define WARPS (BLOCK / 32)
#define ALL_LANES 0xffffffff

// Every lane of a warp must call this. Lane 0 gets the sum of their values.
__device__ float warp_sum(float value) {
    // BEGIN SOLUTION: Fold the warp in half five times.
    for (int offset = 16; offset > 0; offset /= 2) {
        value += __shfl_down_sync(ALL_LANES, value, offset);
    }
    // END SOLUTION
    return value;
}

// Launched with one block of BLOCK threads for each element of sums.
__global__ void block_sums(const float* x, float* sums, int n) {
    __shared__ float totals[WARPS];

    int t = threadIdx.x;
    int lane = t % 32;
    int warp = t / 32;
    int start = blockIdx.x * BLOCK * PER_THREAD;
    // BEGIN SOLUTION: Sum this thread's elements, then the warp's, then the block's.
    float sum = 0.0f;
    for (int turn = 0; turn < PER_THREAD; turn++) {
        int i = start + turn * BLOCK + t;
        sum += i < n ? x[i] : 0.0f;
    }

    sum = warp_sum(sum);
    if (lane == 0) {
        totals[warp] = sum;
    }
    __syncthreads();

    if (warp == 0) {
        sum = warp_sum(lane < WARPS ? totals[lane] : 0.0f);
        if (lane == 0) {
            sums[blockIdx.x] = sum;
        }
    }
    // END SOLUTION
}
