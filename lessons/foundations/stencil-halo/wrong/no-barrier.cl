// Fails with race: a window reaches into slots that another warp fills.
#define BLOCK 256
#define RADIUS 3

__kernel void window_sum(__global const float* x, __global float* y, int n) {
    __local float tile[BLOCK + 2 * RADIUS];

    int t = get_local_id(0);
    int start = get_group_id(0) * BLOCK;
    for (int slot = t; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        int i = start + slot - RADIUS;
        tile[slot] = (i >= 0 && i < n) ? x[i] : 0.0f;
    }

    if (start + t < n) {
        float sum = 0.0f;
        for (int d = 0; d <= 2 * RADIUS; d++) {
            sum += tile[t + d];
        }
        y[start + t] = sum;
    }
}
