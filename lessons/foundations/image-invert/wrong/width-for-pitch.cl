// Fails with wrong-output: rows are taken to lie width apart.
__kernel void invert(__global float* image, int width, int height, int pitch) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (column < width && row < height) {
        int i = row * width + column;
        image[i] = 1.0f - image[i];
    }
}
