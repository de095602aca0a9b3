#include <cuda_runtime.h>
#include <omp.h>

#include <algorithm>
#include <cstring>

// This is given: see the statement.
void step_on_cpu(const float* now, const float* power, float* next, int first, int last, int width, int height,
                 float gain, float leak);

constexpr int CORES = 4;

// A cell's next temperature, from its own and the sum of its four neighbours'.
__device__ float advance(float t, float neighbours, float power, float gain, float leak) {
    return t + gain * (power + 0.1f * (neighbours - 4.0f * t) + leak * (80.0f - t));
}

__device__ float next_of(const float* now, const float* power, int row, int column, int width, int height,
                         float gain, float leak) {
    int i = row * width + column;
    float neighbours = now[row > 0 ? i - width : i] + now[row < height - 1 ? i + width : i]
                     + now[column > 0 ? i - 1 : i] + now[column < width - 1 ? i + 1 : i];
    return advance(now[i], neighbours, power[i], gain, leak);
}

// Advances all rows of a slab but row 0, which is its halo. One thread for each of their cells.
__global__ void step_on_gpu(const float* now, const float* power, float* next, int width, int slab_rows, float gain,
                            float leak) {
    int i = width + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < width * slab_rows) {
        next[i] = next_of(now, power, i / width, i % width, width, slab_rows, gain, leak);
    }
}

// The rates are in cells per microsecond: of one core, and of the GPU. There are at least two rows.
void solve(float* temperature, const float* power, int width, int height, int steps, float gain, float leak,
           float core_rate, float gpu_rate) {
    // The CPU has the rows above this one, and the GPU the rest.
    int split = 1;
    // BEGIN SOLUTION: Choose the split from the rates. Leave each side at least one row.
    float cpu_share = CORES * core_rate / (CORES * core_rate + gpu_rate);
    split = std::clamp((int)(cpu_share * height + 0.5f), 1, height - 1);
    // END SOLUTION

    // The host has room for the whole chip. The device has a slab, whose row 0 is the chip's row split - 1.
    int slab_rows = height - split + 1, slab_start = (split - 1) * width;
    size_t row_bytes = width * sizeof(float), slab_bytes = slab_rows * row_bytes;
    float *host_now, *host_next, *device_now, *device_next, *device_power;
    cudaMallocHost(&host_now, height * row_bytes);
    cudaMallocHost(&host_next, height * row_bytes);
    cudaMalloc(&device_now, slab_bytes);
    cudaMalloc(&device_next, slab_bytes);
    cudaMalloc(&device_power, slab_bytes);
    memcpy(host_now, temperature, height * row_bytes);
    cudaMemcpy(device_now, temperature + slab_start, slab_bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_power, power + slab_start, slab_bytes, cudaMemcpyHostToDevice);

    for (int step = 0; step < steps; step++) {
        // BEGIN SOLUTION: Let both sides take the step at once, and then give each the row that it lacks.
        int blocks = ((height - split) * width + 127) / 128;
        step_on_gpu<<<blocks, 128>>>(device_now, device_power, device_next, width, slab_rows, gain, leak);
#pragma omp parallel for num_threads(CORES)
        for (int core = 0; core < CORES; core++) {
            step_on_cpu(host_now, power, host_next, split * core / CORES, split * (core + 1) / CORES, width, height,
                        gain, leak);
        }
        // The CPU's last row goes up, and the GPU's first comes down. Both copies wait for the kernel.
        cudaMemcpy(device_next, host_next + slab_start, row_bytes, cudaMemcpyHostToDevice);
        cudaMemcpy(host_next + split * width, device_next + width, row_bytes, cudaMemcpyDeviceToHost);
        // END SOLUTION
        std::swap(host_now, host_next);
        std::swap(device_now, device_next);
    }

    // BEGIN SOLUTION: Put the two parts together in temperature.
    memcpy(temperature, host_now, split * row_bytes);
    cudaMemcpy(temperature + split * width, device_now + width, slab_bytes - row_bytes, cudaMemcpyDeviceToHost);
    // END SOLUTION

    cudaFreeHost(host_now);
    cudaFreeHost(host_next);
    cudaFree(device_now);
    cudaFree(device_next);
    cudaFree(device_power);
}
