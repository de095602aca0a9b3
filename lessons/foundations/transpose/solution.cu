#define TILE 32
#define ROWS 4

// image is height x width, and transposed is width x height.
// Launched with one block of TILE x ROWS threads for each TILE x TILE patch of image.
__global__ void transpose_image(const float* image, float* transposed, int width, int height) {
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;
    // BEGIN SOLUTION: Declare a tile. Read the patch into it by rows, and write it out by rows.
    // The spare column keeps the reads down a column of the tile in different banks.
    __shared__ float tile[TILE][TILE + 1];

    // With a fixed number of turns the loop unrolls, and a thread's eight loads travel together.
    for (int turn = 0; turn < TILE / ROWS; turn++) {
        int k = turn * ROWS + ty;
        bool is_inside = top + k < height && left + tx < width;
        tile[k][tx] = is_inside ? image[(top + k) * width + left + tx] : 0.0f;
    }
    __syncthreads();

    // Column k of the patch is row left + k of the result.
    for (int turn = 0; turn < TILE / ROWS; turn++) {
        int k = turn * ROWS + ty;
        if (left + k < width && top + tx < height) {
            transposed[(left + k) * height + top + tx] = tile[tx][k];
        }
    }
    // END SOLUTION
}
