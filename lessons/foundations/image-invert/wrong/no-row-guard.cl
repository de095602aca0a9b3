// Fails with out-of-bounds: the grid is rounded up downwards too.
__kernel void invert(__global float* image, int width, int height, int pitch) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column < width) {
        int i = row * pitch + column;
        image[i] = 1.0f - image[i];
    }
}
