#define BLOCK 256

// Every work-item of the work-group must call this. Work-item 0 gets the sum of their values.
float block_sum(float value, __local float* partial) {
    int t = get_local_id(0);
    partial[t] = value;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
    }
    return partial[t];
}

// Launched with work-groups of BLOCK work-items, and perhaps far fewer than n work-items in all.
__kernel void sum_strips(__global float* sums, int n, float width) {
    __local float partial[BLOCK];

    // BEGIN SOLUTION: Sum the areas of this work-item's strips, and store the work-group's total in sums.
    float heights = 0.0f;
    for (int strip = get_global_id(0); strip < n; strip += get_global_size(0)) {
        float x = (strip + 0.5f) * width;
        heights += 4.0f / (1.0f + x * x);
    }

    float total = block_sum(heights, partial);
    if (get_local_id(0) == 0) {
        sums[get_group_id(0)] = total * width;
    }
    // END SOLUTION
}

// Launched with one work-group.
__kernel void sum_blocks(__global const float* sums, __global float* area, int count) {
    __local float partial[BLOCK];

    float mine = 0.0f;
    for (int i = get_local_id(0); i < count; i += BLOCK) {
        mine += sums[i];
    }
    float total = block_sum(mine, partial);
    if (get_local_id(0) == 0) {
        area[0] = total;
    }
}
