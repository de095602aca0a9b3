// Fails with out-of-bounds: the loads come before the guard.
__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float updated = a * x[i] + y[i];
    if (i < n) {
        y[i] = updated;
    }
}
