#define TILE 16
#define RADIUS 2
#define TAPS (2 * RADIUS + 1)
#define SPAN (TILE + 2 * RADIUS)

__constant__ float WEIGHTS[TAPS][TAPS] = {
    {-1, -2, 0, 2, 1},
    {-4, -8, 0, 8, 4},
    {-6, -12, 0, 12, 6},
    {-4, -8, 0, 8, 4},
    {-1, -2, 0, 2, 1},
};

// Launched with blocks of TILE x TILE threads, enough to cover the image.
__global__ void convolve(const float* image, float* edges, int width, int height) {
    __shared__ float tile[SPAN][SPAN];

    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;
    // BEGIN SOLUTION: Fill the tile, halo and all. Then weigh this thread's window from it.
    for (int slot = ty * TILE + tx; slot < SPAN * SPAN; slot += TILE * TILE) {
        int row = min(max(top + slot / SPAN - RADIUS, 0), height - 1);
        int column = min(max(left + slot % SPAN - RADIUS, 0), width - 1);
        tile[slot / SPAN][slot % SPAN] = image[row * width + column];
    }
    __syncthreads();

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
