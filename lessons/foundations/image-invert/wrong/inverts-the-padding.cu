// Fails with wrong-output: the guard lets the padding through.
__global__ void invert(float* image, int width, int height, int pitch) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < pitch && row < height) {
        int i = row * pitch + column;
        image[i] = 1.0f - image[i];
    }
}
