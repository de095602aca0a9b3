// Fails with out-of-bounds: the first block loads its halo from before element 0.
#define BLOCK 256
#define RADIUS 3

__global__ void window_sum(const float* x, float* y, int n) {
    __shared__ float tile[BLOCK + 2 * RADIUS];

    int t = threadIdx.x;
    int start = blockIdx.x * BLOCK;
    for (int slot = t; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        int i = start + slot - RADIUS;
        tile[slot] = (i < n) ? x[i] : 0.0f;
    }
    __syncthreads();

    if (start + t < n) {
        float sum = 0.0f;
        for (int d = 0; d <= 2 * RADIUS; d++) {
            sum += tile[t + d];
        }
        y[start + t] = sum;
    }
}
