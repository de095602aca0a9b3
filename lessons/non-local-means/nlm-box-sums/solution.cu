#define BLOCK 16
// patch_radius + window_radius is at most this.
#define MAX_HALO 13
#define MAX_SIDE (BLOCK + 2 * MAX_HALO)
// patch_radius is at most 3.
#define MAX_SPAN (BLOCK + 2 * 3)
// A warp covers two rows of 16. With rows 48 floats apart, they fall into different banks.
#define PITCH 48

// Beyond the border, the nearest edge pixel repeats.
__device__ float pixel(const float* noisy, int width, int height, int x, int y) {
    return noisy[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
}

// From the sum of the squared differences of two patches.
__device__ float weight_of(float sum, int patch_radius, float sigma, float h) {
    int side = 2 * patch_radius + 1;
    return expf(-fmaxf(sum / (side * side) - 2.0f * sigma * sigma, 0.0f) / (h * h));
}

// Launched with blocks of BLOCK x BLOCK threads, enough to cover width x height.
__global__ void denoise(const float* noisy, float* restored, int width, int height, int patch_radius,
                        int window_radius, float sigma, float h) {
    __shared__ float tile[MAX_SIDE][PITCH];
    __shared__ float squares[MAX_SPAN][PITCH];
    __shared__ float row_sums[MAX_SPAN][BLOCK];

    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int x = blockIdx.x * BLOCK + tx;
    int y = blockIdx.y * BLOCK + ty;
    int halo = patch_radius + window_radius;

    // Threads beyond the picture's edge help too: their cells are the halo of those within it.
    int left = blockIdx.x * BLOCK - halo;
    int top = blockIdx.y * BLOCK - halo;
    for (int row = ty; row < BLOCK + 2 * halo; row += BLOCK) {
        for (int column = tx; column < BLOCK + 2 * halo; column += BLOCK) {
            tile[row][column] = pixel(noisy, width, height, left + column, top + row);
        }
    }
    __syncthreads();

    // The block's patches together cover span x span pixels, from tile[window_radius][window_radius] on.
    int span = BLOCK + 2 * patch_radius;
    float weighted = 0.0f;
    float weights = 0.0f;
    for (int dy = -window_radius; dy <= window_radius; dy++) {
        for (int dx = -window_radius; dx <= window_radius; dx++) {
            float sum = 0.0f;
            // BEGIN SOLUTION: Fill squares, then row_sums, and then add up this thread's sum.
            for (int row = ty; row < span; row += BLOCK) {
                const float* own = &tile[window_radius + row][window_radius];
                const float* other = &tile[window_radius + row + dy][window_radius + dx];
                for (int column = tx; column < span; column += BLOCK) {
                    float difference = own[column] - other[column];
                    squares[row][column] = difference * difference;
                }
            }
            // This also keeps row_sums from being rewritten while the last offset's readers are at work.
            __syncthreads();

            for (int row = ty; row < span; row += BLOCK) {
                float across = 0.0f;
                for (int k = 0; k <= 2 * patch_radius; k++) {
                    across += squares[row][tx + k];
                }
                row_sums[row][tx] = across;
            }
            __syncthreads();

            for (int k = 0; k <= 2 * patch_radius; k++) {
                sum += row_sums[ty + k][tx];
            }
            // END SOLUTION
            float weight = weight_of(sum, patch_radius, sigma, h);
            weighted += weight * tile[ty + halo + dy][tx + halo + dx];
            weights += weight;
        }
    }
    if (x < width && y < height) {
        restored[y * width + x] = weighted / weights;
    }
}
