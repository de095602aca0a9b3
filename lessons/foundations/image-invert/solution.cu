// Launched with blocks of 32 x 8 threads, enough to cover width x height.
__global__ void invert(float* image, int width, int height, int pitch) {
    // BEGIN SOLUTION: Find this thread's column and row. If that is a pixel, invert it.
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        int i = row * pitch + column;
        image[i] = 1.0f - image[i];
    }
    // END SOLUTION
}
