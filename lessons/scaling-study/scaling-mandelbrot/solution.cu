#define MOST_STEPS 256

__device__ int escape_steps(float cx, float cy) {
    int steps = 0;
    // BEGIN SOLUTION: From z = 0, count the steps taken while |z| is at most 2, up to MOST_STEPS.
    float x = 0.0f;
    float y = 0.0f;
    while (steps < MOST_STEPS && x * x + y * y <= 4.0f) {
        float next_x = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next_x;
        steps++;
    }
    // END SOLUTION
    return steps;
}

// Launched with one block of 32 x 8 threads for each patch of 32 x 8 pixels.
__global__ void mandelbrot(int* steps, int width, int height, float centre_x, float centre_y,
                           float pixel) {
    int lane = threadIdx.x;
    int warp = threadIdx.y;
    int column = blockIdx.x * 32;
    int row = blockIdx.y * 8;
    // BEGIN SOLUTION: Move column and row from the patch's corner to this thread's pixel.
    // The eight warps lie four across and two high, and each covers 8 x 4 pixels.
    column += warp % 4 * 8 + lane % 8;
    row += warp / 4 * 4 + lane / 8;
    // END SOLUTION

    if (column < width && row < height) {
        float cx = centre_x + (column + 0.5f - 0.5f * width) * pixel;
        float cy = centre_y + (row + 0.5f - 0.5f * height) * pixel;
        steps[row * width + column] = escape_steps(cx, cy);
    }
}
