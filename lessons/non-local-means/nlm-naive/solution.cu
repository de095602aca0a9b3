struct Image {
    const float* values;
    int width, height;
};

// Beyond the border, the nearest edge pixel repeats.
__device__ float pixel(Image image, int x, int y) {
    return image.values[min(max(y, 0), image.height - 1) * image.width + min(max(x, 0), image.width - 1)];
}

// How much the patch around (qx, qy) looks like that around (px, py), from 0 to 1.
__device__ float patch_weight(Image image, int px, int py, int qx, int qy, int patch_radius, float sigma,
                              float h) {
    float weight = 0.0f;
    // BEGIN SOLUTION: Compare the two patches, and set weight.
    float sum = 0.0f;
    for (int ky = -patch_radius; ky <= patch_radius; ky++) {
        for (int kx = -patch_radius; kx <= patch_radius; kx++) {
            float difference = pixel(image, px + kx, py + ky) - pixel(image, qx + kx, qy + ky);
            sum += difference * difference;
        }
    }
    int side = 2 * patch_radius + 1;
    float excess = fmaxf(sum / (side * side) - 2.0f * sigma * sigma, 0.0f);
    weight = expf(-excess / (h * h));
    // END SOLUTION
    return weight;
}

// Launched with blocks of 16 x 16 threads, enough to cover width x height.
__global__ void denoise(const float* noisy, float* restored, int width, int height, int patch_radius,
                        int window_radius, float sigma, float h) {
    Image image = {noisy, width, height};
    // BEGIN SOLUTION: Find this thread's pixel, and store the weighted mean of its window.
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) {
        return;
    }

    float weighted = 0.0f;
    float weights = 0.0f;
    for (int qy = y - window_radius; qy <= y + window_radius; qy++) {
        for (int qx = x - window_radius; qx <= x + window_radius; qx++) {
            float weight = patch_weight(image, x, y, qx, qy, patch_radius, sigma, h);
            weighted += weight * pixel(image, qx, qy);
            weights += weight;
        }
    }
    restored[y * width + x] = weighted / weights;
    // END SOLUTION
}

// For the application: every pixel's weight for the chosen one, whose coordinates run from 0 to 1.
__global__ void weigh_all(const float* noisy, float* likeness, int width, int height, int patch_radius,
                          float sigma, float h, float chosen_x, float chosen_y) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < width && row < height) {
        likeness[row * width + column] = patch_weight({noisy, width, height}, chosen_x * width,
                                                      chosen_y * height, column, row, patch_radius, sigma, h);
    }
}
