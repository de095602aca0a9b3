// Fails with budget: within a block, neighbouring threads take neighbouring rows.
__global__ void invert(float* image, int width, int height, int pitch) {
    int t = threadIdx.y * 32 + threadIdx.x;
    int column = blockIdx.x * 32 + t / 8;
    int row = blockIdx.y * 8 + t % 8;
    if (column < width && row < height) {
        int i = row * pitch + column;
        image[i] = 1.0f - image[i];
    }
}
