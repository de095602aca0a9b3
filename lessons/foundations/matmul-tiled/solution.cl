#define TILE 16

// a is m x k, b is k x n and c is m x n. Launched with work-groups of TILE x TILE work-items, enough to cover c.
__kernel void matmul(__global const float* a, __global const float* b, __global float* c, int m,
                     int n, int k) {
    __local float tile_a[TILE][TILE];
    __local float tile_b[TILE][TILE];

    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int column = get_group_id(0) * TILE + tx;
    int row = get_group_id(1) * TILE + ty;
    // BEGIN SOLUTION: Sum over k in phases of TILE, then store this work-item's element of c.
    float sum = 0.0f;
    for (int base = 0; base < k; base += TILE) {
        tile_a[ty][tx] = (row < m && base + tx < k) ? a[row * k + base + tx] : 0.0f;
        tile_b[ty][tx] = (base + ty < k && column < n) ? b[(base + ty) * n + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int p = 0; p < TILE; p++) {
            sum += tile_a[ty][p] * tile_b[p][tx];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
    // END SOLUTION
}
