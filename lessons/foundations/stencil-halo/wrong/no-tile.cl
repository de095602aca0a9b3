// Fails with budget: all seven terms come from global memory.
#define BLOCK 256
#define RADIUS 3

__kernel void window_sum(__global const float* x, __global float* y, int n) {
    int t = get_local_id(0);
    int start = get_group_id(0) * BLOCK;
    if (start + t < n) {
        float sum = 0.0f;
        for (int d = 0; d <= 2 * RADIUS; d++) {
            int i = start + t + d - RADIUS;
            if (i >= 0 && i < n) sum += x[i];
        }
        y[start + t] = sum;
    }
}
