// Fails with budget: every thread loads every source for itself.
__global__ void gauss_direct(const float* sources, const float* weights, const float* targets,
                             float* density, int n, int m, float h) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m) {
        return;
    }
    float sum = 0.0f;
    for (int s = 0; s < n; s++) {
        float dx = targets[2 * i] - sources[2 * s];
        float dy = targets[2 * i + 1] - sources[2 * s + 1];
        sum += weights[s] * expf(-(dx * dx + dy * dy) / (h * h));
    }
    density[i] = sum;
}
