// Fails with wrong-output: the tile of b is read along a row, not down a column.
#define TILE 16

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
    __shared__ float tile_a[TILE][TILE];
    __shared__ float tile_b[TILE][TILE];

    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int column = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;
    float sum = 0.0f;
    for (int base = 0; base < k; base += TILE) {
        tile_a[ty][tx] = (row < m && base + tx < k) ? a[row * k + base + tx] : 0.0f;
        tile_b[ty][tx] = (base + ty < k && column < n) ? b[(base + ty) * n + column] : 0.0f;
        __syncthreads();

        for (int p = 0; p < TILE; p++) {
            sum += tile_a[ty][p] * tile_b[tx][p];
        }
        __syncthreads();
    }

    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
