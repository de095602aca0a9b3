#define TILE 16
#define RADIUS 2
#define TAPS (2 * RADIUS + 1)
#define SPAN (TILE + 2 * RADIUS)

__constant float WEIGHTS[TAPS][TAPS] = {
    {-1, -2, 0, 2, 1},
    {-4, -8, 0, 8, 4},
    {-6, -12, 0, 12, 6},
    {-4, -8, 0, 8, 4},
    {-1, -2, 0, 2, 1},
};

// Launched with work-groups of TILE x TILE work-items, enough to cover the image.
__kernel void convolve(__global const float* image, __global float* edges, int width, int height) {
    __local float tile[SPAN][SPAN];

    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int left = get_group_id(0) * TILE;
    int top = get_group_id(1) * TILE;
    // BEGIN SOLUTION: Fill the tile, halo and all. Then weigh this work-item's window from it.
    for (int slot = ty * TILE + tx; slot < SPAN * SPAN; slot += TILE * TILE) {
        int row = clamp(top + slot / SPAN - RADIUS, 0, height - 1);
        int column = clamp(left + slot % SPAN - RADIUS, 0, width - 1);
        tile[slot / SPAN][slot % SPAN] = image[row * width + column];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (top + ty < height && left + tx < width) {
        float sum = 0.0f;
        for (int j = 0; j < TAPS; j++) {
            for (int i = 0; i < TAPS; i++) {
                sum += WEIGHTS[j][i] * tile[ty + j][tx + i];
            }
        }
        edges[(top + ty) * width + left + tx] = sum;
    }
    // END SOLUTION
}
