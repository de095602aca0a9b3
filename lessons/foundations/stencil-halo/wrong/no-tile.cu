// Fails with budget: all seven terms come from global memory.
#define BLOCK 256
#define RADIUS 3

__global__ void window_sum(const float* x, float* y, int n) {
    int t = threadIdx.x;
    int start = blockIdx.x * BLOCK;
    if (start + t < n) {
        float sum = 0.0f;
        for (int d = 0; d <= 2 * RADIUS; d++) {
            int i = start + t + d - RADIUS;
            if (i >= 0 && i < n) sum += x[i];
        }
        y[start + t] = sum;
    }
}
