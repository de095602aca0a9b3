#define BLOCK 256

// Launched with one block of BLOCK threads for each run.
__global__ void delta_encode(const float* x, float* y, int n) {
    __shared__ float tile[BLOCK];

    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;
    if (i < n) {
        tile[t] = x[i];
    }
    if (i < n) {
        float before = t > 0 ? tile[t - 1] : 0.0f;
        y[i] = tile[t] - before;
    }
}
