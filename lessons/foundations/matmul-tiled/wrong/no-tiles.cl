// Fails with budget: every product loads both of its factors.
#define TILE 16

__kernel void matmul(__global const float* a, __global const float* b, __global float* c, int m,
                     int n, int k) {
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int column = get_group_id(0) * TILE + tx;
    int row = get_group_id(1) * TILE + ty;
    float sum = 0.0f;
    if (row < m && column < n) {
        for (int p = 0; p < k; p++) {
            sum += a[row * k + p] * b[p * n + column];
        }
        c[row * n + column] = sum;
    }
}
