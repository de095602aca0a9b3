#define BLOCK 256
#define RUN 512
#define LARGEST_KEY 0xffffffffu

// Launched with one work-group of BLOCK work-items for each run.
__kernel void sort_runs(__global uint* keys, int n) {
    __local uint tile[RUN];

    int t = get_local_id(0);
    int start = get_group_id(0) * RUN;
    // BEGIN SOLUTION: Load the run and pad it, take it through the 45 stages, and store it.
    for (int slot = t; slot < RUN; slot += BLOCK) {
        tile[slot] = start + slot < n ? keys[start + slot] : LARGEST_KEY;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int size = 2; size <= RUN; size *= 2) {
        for (int stride = size / 2; stride > 0; stride /= 2) {
            // Slot number t among those whose `stride` bit is clear.
            int low = 2 * t - (t & (stride - 1));
            int high = low + stride;
            bool is_rising = (low & size) == 0;
            uint a = tile[low];
            uint b = tile[high];
            tile[low] = is_rising ? min(a, b) : max(a, b);
            tile[high] = is_rising ? max(a, b) : min(a, b);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }

    for (int slot = t; slot < RUN && start + slot < n; slot += BLOCK) {
        keys[start + slot] = tile[slot];
    }
    // END SOLUTION
}
