#define BLOCK 256
#define PER_THREAD 16
#define WARPS (BLOCK / 32)

// The value of the lane `offset` above this one, or this lane's own if its warp has no such lane.
// Every work-item of the work-group must call it, since off NVIDIA's GPUs it holds barriers.
float shuffle_down(float value, int offset, __local float* spare) {
    float other;
#if defined(__NVPTX__) || defined(__NV_CL_C_VERSION)
    __asm__ volatile("shfl.sync.down.b32 %0, %1, %2, 31, 0xffffffff;" : "=f"(other) : "f"(value), "r"(offset));
#else
    int t = get_local_id(0);
    spare[t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    other = spare[t % 32 + offset < 32 ? t + offset : t];
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return other;
}

// Launched with one work-group of BLOCK work-items for each element of sums.
__kernel void block_sums(__global const float* x, __global float* sums, int n) {
    __local float totals[WARPS];
    __local float spare[BLOCK];  // For shuffle_down alone.

    int t = get_local_id(0);
    int lane = t % 32;
    int warp = t / 32;
    int start = get_group_id(0) * BLOCK * PER_THREAD;
    // BEGIN SOLUTION: Sum this work-item's elements, then the warp's, then the work-group's.
    float sum = 0.0f;
    for (int turn = 0; turn < PER_THREAD; turn++) {
        int i = start + turn * BLOCK + t;
        sum += i < n ? x[i] : 0.0f;
    }

    for (int offset = 16; offset > 0; offset /= 2) {
        sum += shuffle_down(sum, offset, spare);
    }
    if (lane == 0) {
        totals[warp] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (t == 0) {
        float total = 0.0f;
        for (int k = 0; k < WARPS; k++) {
            total += totals[k];
        }
        sums[get_group_id(0)] = total;
    }
    // END SOLUTION
}
