// Launched with work-groups of 32 x 8 work-items, enough to cover width x height.
__kernel void invert(__global float* image, int width, int height, int pitch) {
    // BEGIN SOLUTION: Find this work-item's column and row. If that is a pixel, invert it.
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column < width && row < height) {
        int i = row * pitch + column;
        image[i] = 1.0f - image[i];
    }
    // END SOLUTION
}
