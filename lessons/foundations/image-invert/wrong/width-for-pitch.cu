// Fails with wrong-output: rows are taken to lie width apart.
__global__ void invert(float* image, int width, int height, int pitch) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        int i = row * width + column;
        image[i] = 1.0f - image[i];
    }
}
