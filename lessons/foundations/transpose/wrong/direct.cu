// Fails with budget: the loads are coalesced, but each store takes a sector to itself.
#define TILE 32
#define ROWS 4

// image is height x width, and transposed is width x height.
// Launched with one block of TILE x ROWS threads for each TILE x TILE patch of image.
__global__ void transpose_image(const float* image, float* transposed, int width, int height) {
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;
    for (int turn = 0; turn < TILE / ROWS; turn++) {
        int k = turn * ROWS + ty;
        if (top + k < height && left + tx < width) {
            transposed[(left + tx) * height + top + k] = image[(top + k) * width + left + tx];
        }
    }
}
