#define BLOCK 256

// Launched with one block of BLOCK threads for each rod.
__global__ void spread_heat(const float* x, float* y, int n, int rounds) {
    __shared__ float rod[BLOCK];

    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    bool is_inner = t > 0 && t < BLOCK - 1 && i < n - 1;
    if (i < n) {
        rod[t] = x[i];
    }

    for (int step = 0; step < rounds; step++) {
        __syncthreads();
        if (is_inner) {
            float next = 0.25f * rod[t - 1] + 0.5f * rod[t] + 0.25f * rod[t + 1];
            __syncthreads();
            rod[t] = next;
        }
    }

    if (i < n) {
        y[i] = rod[t];
    }
}
