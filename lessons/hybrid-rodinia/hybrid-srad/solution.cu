#include <cuda_runtime.h>
#include <omp.h>

#include <algorithm>
#include <cstring>
#include <vector>

// These are given: see the statement.
float speckle_on_cpu(const float* image, int width);
void coefficients_on_cpu(const float* image, float q0, float* c, int first, int last, int width, int height);
void diffuse_on_cpu(const float* image, const float* c, float* next, int first, int last, int width, int height);

constexpr int CORES = 4;

// The differences to the north, south, west and east, in x, y, z and w. Across an edge they are 0.
__device__ float4 differences(const float* image, int i, int width, int height) {
    int row = i / width, column = i % width;
    return make_float4(image[row > 0 ? i - width : i] - image[i], image[row < height - 1 ? i + width : i] - image[i],
                       image[column > 0 ? i - 1 : i] - image[i], image[column < width - 1 ? i + 1 : i] - image[i]);
}

// Both kernels work on all rows of a slab but row 0, which is its halo. One thread for each of their pixels.
__global__ void coefficients(const float* image, float q0, float* c, int width, int height) {
    int i = width + blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) {
        return;
    }
    float pixel = image[i];
    float4 d = differences(image, i, width, height);
    float gradient = (d.x * d.x + d.y * d.y + d.z * d.z + d.w * d.w) / (pixel * pixel);
    float laplacian = (d.x + d.y + d.z + d.w) / pixel;
    float ratio = 1.0f + 0.25f * laplacian;
    float q = (0.5f * gradient - laplacian * laplacian / 16.0f) / (ratio * ratio);
    c[i] = fminf(fmaxf(1.0f / (1.0f + (q - q0) / (q0 * (1.0f + q0))), 0.0f), 1.0f);
}

__global__ void diffuse(const float* image, const float* c, float* next, int width, int height) {
    int i = width + blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= width * height) {
        return;
    }
    float4 d = differences(image, i, width, height);
    float c_south = c[i / width < height - 1 ? i + width : i];
    float c_east = c[i % width < width - 1 ? i + 1 : i];
    next[i] = image[i] + 0.125f * (c[i] * (d.x + d.z) + c_south * d.y + c_east * d.w);
}

// The rates are in pixels per microsecond, for a whole step: of one core, and of the GPU. There are at least 10 rows.
void solve(float* image, int width, int height, int steps, float core_rate, float gpu_rate) {
    // The CPU has the rows above this one, and so the whole of the flat region.
    float cpu_share = CORES * core_rate / (CORES * core_rate + gpu_rate);
    int split = std::clamp((int)(cpu_share * height + 0.5f), 8, height - 2);

    // The host has room for the whole image. The device has a slab, whose row 0 is the image's row split - 1.
    int slab_rows = height - split + 1, slab_start = (split - 1) * width;
    size_t row_bytes = width * sizeof(float), slab_bytes = slab_rows * row_bytes;
    std::vector<float> host_c(width * height);
    float *host_now, *host_next, *device_now, *device_next, *device_c;
    cudaMallocHost(&host_now, height * row_bytes);
    cudaMallocHost(&host_next, height * row_bytes);
    cudaMalloc(&device_now, slab_bytes);
    cudaMalloc(&device_next, slab_bytes);
    cudaMalloc(&device_c, slab_bytes);
    memcpy(host_now, image, height * row_bytes);
    cudaMemcpy(device_now, image + slab_start, slab_bytes, cudaMemcpyHostToDevice);

    for (int step = 0; step < steps; step++) {
        // BEGIN SOLUTION: Take one step on both sides at once, and then make one exchange of rows.
        float q0 = speckle_on_cpu(host_now, width);
        int blocks = ((height - split) * width + 127) / 128;
        coefficients<<<blocks, 128>>>(device_now, q0, device_c, width, slab_rows);
        diffuse<<<blocks, 128>>>(device_now, device_c, device_next, width, slab_rows);

#pragma omp parallel num_threads(CORES)
        {
            // The CPU also computes c for the GPU's first row, so that it need not wait for it.
            int rows = split + 1;
#pragma omp for
            for (int core = 0; core < CORES; core++) {
                coefficients_on_cpu(host_now, q0, host_c.data(), rows * core / CORES, rows * (core + 1) / CORES,
                                    width, height);
            }
            // That loop ends in a barrier, so each core may now read the next one's coefficients.
#pragma omp for
            for (int core = 0; core < CORES; core++) {
                diffuse_on_cpu(host_now, host_c.data(), host_next, split * core / CORES, split * (core + 1) / CORES,
                               width, height);
            }
        }

        // One row goes up. Two come down, since that extra row of c has a row below it in turn.
        cudaMemcpy(device_next, host_next + slab_start, row_bytes, cudaMemcpyHostToDevice);
        cudaMemcpy(host_next + split * width, device_next + width, 2 * row_bytes, cudaMemcpyDeviceToHost);
        // END SOLUTION
        std::swap(host_now, host_next);
        std::swap(device_now, device_next);
    }

    memcpy(image, host_now, split * row_bytes);
    cudaMemcpy(image + split * width, device_now + width, slab_bytes - row_bytes, cudaMemcpyDeviceToHost);
    cudaFreeHost(host_now);
    cudaFreeHost(host_next);
    cudaFree(device_now);
    cudaFree(device_next);
    cudaFree(device_c);
}
