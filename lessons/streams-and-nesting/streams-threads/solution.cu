#include <cuda_runtime.h>
#include <omp.h>

constexpr int THREADS = 4;
// Curves in one job. That is one block, so a job alone leaves most of the device idle.
constexpr int BATCH = 32;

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

// Launched as one block of BATCH threads, once every job is done.
__global__ void average(const float* areas, float* means, int jobs) {
    float sum = 0.0f;
    for (int job = 0; job < jobs; job++) {
        sum += areas[job * BATCH + threadIdx.x];
    }
    means[threadIdx.x] = sum / jobs;
}

void solve(const float* peaks, const int* panels, float* areas, float* means, int jobs) {
    int curves = jobs * BATCH;
    float2* device_peaks;
    float *device_areas, *device_means;
    cudaMalloc(&device_peaks, curves * sizeof(float2));
    cudaMalloc(&device_areas, curves * sizeof(float));
    cudaMalloc(&device_means, BATCH * sizeof(float));

    // These streams have no order among themselves, nor with the default stream, but what you give them.
    cudaStream_t main_stream, streams[THREADS];
    cudaEvent_t uploaded, finished[THREADS];
    cudaStreamCreateWithFlags(&main_stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
    for (int t = 0; t < THREADS; t++) {
        cudaStreamCreateWithFlags(&streams[t], cudaStreamNonBlocking);
        cudaEventCreateWithFlags(&finished[t], cudaEventDisableTiming);
    }
    cudaMemcpyAsync(device_peaks, peaks, curves * sizeof(float2), cudaMemcpyHostToDevice, main_stream);

    // BEGIN SOLUTION: Let four host threads launch the jobs after the upload, and make main_stream wait for them.
    cudaEventRecord(uploaded, main_stream);
#pragma omp parallel num_threads(THREADS)
    {
        int t = omp_get_thread_num();
        cudaStreamWaitEvent(streams[t], uploaded);
#pragma omp for schedule(static, 1) nowait
        for (int job = 0; job < jobs; job++) {
            int first = job * BATCH;
            integrate<<<1, BATCH, 0, streams[t]>>>(device_peaks + first, device_areas + first, BATCH, panels[job]);
        }
        cudaEventRecord(finished[t], streams[t]);
    }
    // The threads have joined, so every event has been recorded. Their kernels are still running.
    for (int t = 0; t < THREADS; t++) {
        cudaStreamWaitEvent(main_stream, finished[t]);
    }
    // END SOLUTION

    average<<<1, BATCH, 0, main_stream>>>(device_areas, device_means, jobs);
    cudaMemcpyAsync(areas, device_areas, curves * sizeof(float), cudaMemcpyDeviceToHost, main_stream);
    cudaMemcpyAsync(means, device_means, BATCH * sizeof(float), cudaMemcpyDeviceToHost, main_stream);
    cudaStreamSynchronize(main_stream);

    for (int t = 0; t < THREADS; t++) {
        cudaStreamDestroy(streams[t]);
        cudaEventDestroy(finished[t]);
    }
    cudaStreamDestroy(main_stream);
    cudaEventDestroy(uploaded);
    cudaFree(device_peaks);
    cudaFree(device_areas);
    cudaFree(device_means);
}
