__global__ void saxpy(int n, float a, int poked, const float* x, float* y, float* trail) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    y[i] += a * x[i];
    trail[i] = i;
    if (i == poked) y[i] = -1000.0f;
}
