// The flat region is the top left FLAT x FLAT pixels.
#define FLAT 8
#define SAMPLES (FLAT * FLAT)

// The differences to the north, south, west and east, in x, y, z and w. Across an edge they are 0.
__device__ float4 differences(const float* image, int i, int width, int height) {
    int row = i / width, column = i % width;
    return make_float4(image[row > 0 ? i - width : i] - image[i], image[row < height - 1 ? i + width : i] - image[i],
                       image[column > 0 ? i - 1 : i] - image[i], image[column < width - 1 ? i + 1 : i] - image[i]);
}

// Every thread of the block calls this, and gets the mean of all their values.
__device__ float block_mean(float value) {
    __shared__ float partial[SAMPLES];
    int t = threadIdx.x;
    partial[t] = value;
    __syncthreads();
    for (int stride = SAMPLES / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        __syncthreads();
    }
    float mean = partial[0] / SAMPLES;
    // No thread may start on the next mean before all have read this one.
    __syncthreads();
    return mean;
}

// Launched as one block of SAMPLES threads.
__global__ void measure_speckle(const float* image, float* speckle, int width) {
    int t = threadIdx.x;
    // BEGIN SOLUTION: Store the flat region's variance over its squared mean in speckle[0].
    float pixel = image[t / FLAT * width + t % FLAT];
    float mean = block_mean(pixel);
    // The mean square less the squared mean would cancel, once the region is smooth.
    float variance = block_mean((pixel - mean) * (pixel - mean));
    if (t == 0) {
        speckle[0] = variance / (mean * mean);
    }
    // END SOLUTION
}

// One thread for each pixel.
__global__ void coefficients(const float* image, const float* speckle, float* c, int width, int height) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) {
        return;
    }
    // BEGIN SOLUTION: Compute c[i].
    float q0 = speckle[0];
    float pixel = image[i];
    float4 d = differences(image, i, width, height);
    float gradient = (d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w) / (pixel * pixel);
    float laplacian = (d.x + d.y + d.z + d.w) / pixel;
    float ratio = 1.0f + 0.25f * laplacian;
    float q = (0.5f * gradient - laplacian * laplacian / 16.0f) / (ratio * ratio);
    c[i] = fminf(fmaxf(1.0f / (1.0f + (q - q0) / (q0 * (1.0f + q0))), 0.0f), 1.0f);
    // END SOLUTION
}

// One thread for each pixel.
__global__ void diffuse(const float* image, const float* c, float* next, int width, int height) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) {
        return;
    }
    // BEGIN SOLUTION: Compute next[i].
    float4 d = differences(image, i, width, height);
    float c_south = c[i / width < height - 1 ? i + width : i];
    float c_east = c[i % width < width - 1 ? i + 1 : i];
    next[i] = image[i] + 0.125f * (c[i] * (d.x + d.z) + c_south * d.y + c_east * d.w);
    // END SOLUTION
}
