// Fails with budget: each warp is a row of 32 pixels.
#define MOST_STEPS 256

__device__ int escape_steps(float cx, float cy) {
    int steps = 0;
    float x = 0.0f;
    float y = 0.0f;
    while (steps < MOST_STEPS && x * x + y * y <= 4.0f) {
        float next_x = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next_x;
        steps++;
    }
    return steps;
}

// Launched with one block of 32 x 8 threads for each patch of 32 x 8 pixels.
__global__ void mandelbrot(int* steps, int width, int height, float centre_x, float centre_y,
                           float pixel) {
    int lane = threadIdx.x;
    int warp = threadIdx.y;
    int column = blockIdx.x * 32;
    int row = blockIdx.y * 8;
    column += lane;
    row += warp;

    if (column < width && row < height) {
        float cx = centre_x + (column + 0.5f - 0.5f * width) * pixel;
        float cy = centre_y + (row + 0.5f - 0.5f * height) * pixel;
        steps[row * width + column] = escape_steps(cx, cy);
    }
}
