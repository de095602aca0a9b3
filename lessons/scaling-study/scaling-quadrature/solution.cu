#define BLOCK 256

// Every thread of the block must call this. Thread 0 gets the sum of their values.
__device__ float block_sum(float value, float* partial) {
    int t = threadIdx.x;
    partial[t] = value;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
    }
    return partial[t];
}

// Launched with blocks of BLOCK threads, and perhaps far fewer than n threads in all.
__global__ void sum_strips(float* sums, int n, float width) {
    __shared__ float partial[BLOCK];

    // BEGIN SOLUTION: Sum the areas of this thread's strips, and store the block's total in sums.
    float heights = 0.0f;
    for (int strip = blockIdx.x * blockDim.x + threadIdx.x; strip < n; strip += gridDim.x * blockDim.x) {
        float x = (strip + 0.5f) * width;
        heights += 4.0f / (1.0f + x * x);
    }

    float total = block_sum(heights, partial);
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = total * width;
    }
    // END SOLUTION
}

// Launched with one block.
__global__ void sum_blocks(const float* sums, float* area, int count) {
    __shared__ float partial[BLOCK];

    float mine = 0.0f;
    for (int i = threadIdx.x; i < count; i += BLOCK) {
        mine += sums[i];
    }
    float total = block_sum(mine, partial);
    if (threadIdx.x == 0) {
        area[0] = total;
    }
}
