// Fails with budget: each thread still compares whole patches by itself.
#define BLOCK 16
// patch_radius + window_radius is at most this.
#define MAX_HALO 13
#define MAX_SIDE (BLOCK + 2 * MAX_HALO)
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

    if (x >= width || y >= height) {
        return;
    }
    float weighted = 0.0f;
    float weights = 0.0f;
    for (int dy = -window_radius; dy <= window_radius; dy++) {
        for (int dx = -window_radius; dx <= window_radius; dx++) {
            float sum = 0.0f;
            for (int ky = -patch_radius; ky <= patch_radius; ky++) {
                const float* own = &tile[ty + halo + ky][tx + halo];
                const float* other = &tile[ty + halo + dy + ky][tx + halo + dx];
                for (int kx = -patch_radius; kx <= patch_radius; kx++) {
                    float difference = own[kx] - other[kx];
                    sum += difference * difference;
                }
            }
            float weight = weight_of(sum, patch_radius, sigma, h);
            weighted += weight * tile[ty + halo + dy][tx + halo + dx];
            weights += weight;
        }
    }
    restored[y * width + x] = weighted / weights;
}
