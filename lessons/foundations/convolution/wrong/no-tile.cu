// Fails with budget: every thread loads its whole window.
#define TILE 16
#define RADIUS 2
#define TAPS (2 * RADIUS + 1)

__constant__ float WEIGHTS[TAPS][TAPS] = {
    {-1, -2, 0, 2, 1},
    {-4, -8, 0, 8, 4},
    {-6, -12, 0, 12, 6},
    {-4, -8, 0, 8, 4},
    {-1, -2, 0, 2, 1},
};

// Launched with blocks of TILE x TILE threads, enough to cover the image.
__global__ void convolve(const float* image, float* edges, int width, int height) {
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;
    if (top + ty < height && left + tx < width) {
        float sum = 0.0f;
        for (int j = 0; j < TAPS; j++) {
            int row = min(max(top + ty + j - RADIUS, 0), height - 1);
            for (int i = 0; i < TAPS; i++) {
                int column = min(max(left + tx + i - RADIUS, 0), width - 1);
                sum += WEIGHTS[j][i] * image[row * width + column];
            }
        }
        edges[(top + ty) * width + left + tx] = sum;
    }
}
