// Fails with budget: each thread takes a run of its own, so a warp reads far apart.
__global__ void relu(const float* x, float* y, int n) {
    int share = (n + 255) / 256;
    int first = (blockIdx.x * blockDim.x + threadIdx.x) * share;
    for (int i = first; i < min(first + share, n); i++) {
        y[i] = fmaxf(x[i], 0.0f);
    }
}
