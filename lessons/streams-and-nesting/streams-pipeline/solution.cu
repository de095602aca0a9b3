#include <cuda_runtime.h>

#include <algorithm>
#include <cstring>
#include <vector>

// A peak is a centre in x and a floor in y.
__device__ float height(float2 peak, float x) {
    return 1.0f / (peak.y + (x - peak.x) * (x - peak.x));
}

__device__ float simpson(float2 peak, float from, float to) {
    return (to - from) / 6.0f * (height(peak, from) + 4.0f * height(peak, 0.5f * (from + to)) + height(peak, to));
}

// One thread for each curve.
__global__ void integrate(const float2* peaks, float* areas, int curves, int panels) {
    int curve = blockIdx.x * blockDim.x + threadIdx.x;
    if (curve >= curves) {
        return;
    }
    float2 peak = peaks[curve];
    float width = 1.0f / panels;
    float area = 0.0f;
    for (int panel = 0; panel < panels; panel++) {
        area += simpson(peak, panel * width, (panel + 1) * width);
    }
    areas[curve] = area;
}

// peaks and areas are in ordinary, pageable host memory.
void solve(const float* peaks, float* areas, int curves, int chunks, int panels) {
    float2* device_peaks;
    float* device_areas;
    cudaMalloc(&device_peaks, curves * sizeof(float2));
    cudaMalloc(&device_areas, curves * sizeof(float));
    // The last chunk may be shorter.
    int chunk_size = (curves + chunks - 1) / chunks;

    // BEGIN SOLUTION: Upload, integrate and download each chunk, so that the chunks overlap.
    float2* pinned_peaks;
    float* pinned_areas;
    cudaMallocHost(&pinned_peaks, curves * sizeof(float2));
    cudaMallocHost(&pinned_areas, curves * sizeof(float));
    memcpy(pinned_peaks, peaks, curves * sizeof(float2));

    std::vector<cudaStream_t> streams;
    for (int first = 0; first < curves; first += chunk_size) {
        int count = std::min(chunk_size, curves - first);
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        streams.push_back(stream);

        cudaMemcpyAsync(device_peaks + first, pinned_peaks + first, count * sizeof(float2),
                        cudaMemcpyHostToDevice, stream);
        integrate<<<(count + 255) / 256, 256, 0, stream>>>(device_peaks + first, device_areas + first, count, panels);
        cudaMemcpyAsync(pinned_areas + first, device_areas + first, count * sizeof(float),
                        cudaMemcpyDeviceToHost, stream);
    }

    // Only now, with everything in the queues, does the host wait.
    for (cudaStream_t stream : streams) {
        cudaStreamSynchronize(stream);
        cudaStreamDestroy(stream);
    }
    memcpy(areas, pinned_areas, curves * sizeof(float));
    cudaFreeHost(pinned_peaks);
    cudaFreeHost(pinned_areas);
    // END SOLUTION

    cudaFree(device_peaks);
    cudaFree(device_areas);
}
