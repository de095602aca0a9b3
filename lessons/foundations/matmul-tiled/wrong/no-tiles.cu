// Fails with budget: every product loads both of its factors.
#define TILE 16

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int column = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;
    float sum = 0.0f;
    if (row < m && column < n) {
        for (int p = 0; p < k; p++) {
            sum += a[row * k + p] * b[p * n + column];
        }
        c[row * n + column] = sum;
    }
}
