#define PATCH 32
#define ROWS 8

// Launched with one work-group of PATCH x ROWS work-items for each PATCH x PATCH patch of the image.
__kernel void brighten(__global const float* image, __global float* brighter, int width, int height) {
    int tx = get_local_id(0);
    int left = get_group_id(0) * PATCH;
    int top = get_group_id(1) * PATCH;
    for (int k = get_local_id(1); k < PATCH; k += ROWS) {
        int row = top + k;
        int column = left + tx;
        if (row < height && column < width) {
            brighter[row * width + column] = sqrt(image[row * width + column]);
        }
    }
}
