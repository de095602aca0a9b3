#define BLOCK 16
// patch_radius + window_radius is at most this.
#define MAX_HALO 13
#define MAX_SIDE (BLOCK + 2 * MAX_HALO)
// A warp covers two rows of 16. With rows 48 floats apart, they fall into different banks.
#define PITCH 48

// Beyond the border, the nearest edge pixel repeats.
float pixel(__global const float* noisy, int width, int height, int x, int y) {
    return noisy[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}

// From the sum of the squared differences of two patches.
float weight_of(float sum, int patch_radius, float sigma, float h) {
    int side = 2 * patch_radius + 1;
    return exp(-fmax(sum / (side * side) - 2.0f * sigma * sigma, 0.0f) / (h * h));
}

// Launched with work-groups of BLOCK x BLOCK work-items, enough to cover width x height.
__kernel void denoise(__global const float* noisy, __global float* restored, int width, int height,
                      int patch_radius, int window_radius, float sigma, float h) {
    __local float tile[MAX_SIDE][PITCH];

    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int x = get_group_id(0) * BLOCK + tx;
    int y = get_group_id(1) * BLOCK + ty;
    int halo = patch_radius + window_radius;

    // BEGIN SOLUTION: Fill the first BLOCK + 2 * halo rows and columns of tile.
    // Work-items beyond the picture's edge help too: their cells are the halo of those within it.
    int left = get_group_id(0) * BLOCK - halo;
    int top = get_group_id(1) * BLOCK - halo;
    for (int row = ty; row < BLOCK + 2 * halo; row += BLOCK) {
        for (int column = tx; column < BLOCK + 2 * halo; column += BLOCK) {
            tile[row][column] = pixel(noisy, width, height, left + column, top + row);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // END SOLUTION

    // BEGIN SOLUTION: Restore pixel (x, y), reading only tile.
    if (x >= width || y >= height) {
        return;
    }
    float weighted = 0.0f;
    float weights = 0.0f;
    for (int dy = -window_radius; dy <= window_radius; dy++) {
        for (int dx = -window_radius; dx <= window_radius; dx++) {
            float sum = 0.0f;
            for (int ky = -patch_radius; ky <= patch_radius; ky++) {
                __local const float* own = &tile[ty + halo + ky][tx + halo];
                __local const float* other = &tile[ty + halo + dy + ky][tx + halo + dx];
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
    // END SOLUTION
}
