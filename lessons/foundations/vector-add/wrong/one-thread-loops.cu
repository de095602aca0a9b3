// Fails with budget: one thread does all the work, a float to a sector.
__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0) {
        for (int j = 0; j < n; j++) c[j] = a[j] + b[j];
    }
}
