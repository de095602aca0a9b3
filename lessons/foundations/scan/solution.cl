#define BLOCK 256
#define RUN 512

// Scans each run of x by itself, and stores the run's sum in totals.
// Launched with one work-group of BLOCK work-items for each run.
__kernel void scan_runs(__global const int* x, __global int* y, __global int* totals, int n) {
    __local int tree[RUN];

    int t = get_local_id(0);
    int start = get_group_id(0) * RUN;
    for (int slot = t; slot < RUN; slot += BLOCK) {
        tree[slot] = start + slot < n ? x[start + slot] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // BEGIN SOLUTION: Sweep up, move the root to totals, and sweep down.
    for (int stride = 1; stride < RUN; stride *= 2) {
        int right = (t + 1) * 2 * stride - 1;
        if (right < RUN) {
            tree[right] += tree[right - stride];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    // Work-item 0 alone takes the next step too, so no barrier is needed before it.
    if (t == 0) {
        totals[get_group_id(0)] = tree[RUN - 1];
        tree[RUN - 1] = 0;
    }

    for (int stride = RUN / 2; stride > 0; stride /= 2) {
        int right = (t + 1) * 2 * stride - 1;
        if (right < RUN) {
            int left_sum = tree[right - stride];
            int before = tree[right];
            tree[right - stride] = before;
            tree[right] = before + left_sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    // END SOLUTION

    for (int slot = t; slot < RUN && start + slot < n; slot += BLOCK) {
        y[start + slot] = tree[slot];
    }
}

// offsets holds the sum of all the runs before each. Launched with at least n work-items.
__kernel void add_offsets(__global const int* offsets, __global int* y, int n) {
    int i = get_global_id(0);
    if (i < n) {
        y[i] += offsets[i / RUN];
    }
}
