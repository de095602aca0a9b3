#define MOST_STEPS 256

int escape_steps(float cx, float cy) {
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

// Launched with one work-group of 32 x 8 work-items for each patch of 32 x 8 pixels.
__kernel void mandelbrot(__global int* steps, int width, int height, float centre_x, float centre_y,
                         float pixel) {
    int lane = get_local_id(0);
    int warp = get_local_id(1);
    int column = get_group_id(0) * 32;
    int row = get_group_id(1) * 8;
    // BEGIN SOLUTION: Move column and row from the patch's corner to this work-item's pixel.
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
