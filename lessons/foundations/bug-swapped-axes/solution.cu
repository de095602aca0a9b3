#define PATCH 32
#define ROWS 8

// Launched with one block of PATCH x ROWS threads for each PATCH x PATCH patch of the image.
__global__ void brighten(const float* image, float* brighter, int width, int height) {
    int tx = threadIdx.x;
    int left = blockIdx.x * PATCH;
    int top = blockIdx.y * PATCH;
    for (int k = threadIdx.y; k < PATCH; k += ROWS) {
        int row = top + k;
        int column = left + tx;
        if (row < height && column < width) {
            brighter[row * width + column] = sqrtf(image[row * width + column]);
        }
    }
}
