// nvcc: -O2
#include <cuda_runtime.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

struct World {
    int width, height;
    float luminosity;
};

struct Maps {
    float *white, *black;
};

// In microseconds.
struct GpuTimes {
    float copies, step;
};

__host__ __device__ float next_cover(const float* cover, World world, int row, int column, float bare,
                                     float temperature) {
    int width = world.width;
    int i = row * width + column;
    float neighbours = cover[row > 0 ? i - width : i] + cover[row + 1 < world.height ? i + width : i]
                     + cover[column > 0 ? i - 1 : i + width - 1]
                     + cover[column + 1 < width ? i + 1 : i + 1 - width];
    float discomfort = 22.5f - temperature;
    float birth_rate = fmaxf(0.0f, 1.0f - 0.003265f * discomfort * discomfort);
    float growth = cover[i] * (bare * birth_rate - 0.3f);
    return cover[i] + 0.1f * (growth + 0.1f * (neighbours - 4.0f * cover[i]));
}

__host__ __device__ void step_cell(Maps now, Maps next, World world, int row, int column) {
    int i = row * world.width + column;
    float latitude = (2.0f * row + 1.0f) / world.height - 1.0f;
    float sun = world.luminosity * (1.2f - 0.5f * latitude * latitude);
    float bare = 1.0f - now.white[i] - now.black[i];
    float albedo = 0.5f * bare + 0.75f * now.white[i] + 0.25f * now.black[i];
    float ground = sqrtf(sqrtf(917.0f * sun * (1.0f - albedo) / 5.670374e-8f)) - 273.0f;
    next.white[i] = next_cover(now.white, world, row, column, bare, ground + 20.0f * (albedo - 0.75f));
    next.black[i] = next_cover(now.black, world, row, column, bare, ground + 20.0f * (albedo - 0.25f));
}

__global__ void daisy_step(Maps now, Maps next, World world) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column < world.width && row < world.height) {
        step_cell(now, next, world, row, column);
    }
}

// Puts a new event in the GPU's queue. Free it with cudaEventDestroy.
cudaEvent_t mark() {
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event);
    return event;
}

float microseconds_between(cudaEvent_t from, cudaEvent_t to) {
    float milliseconds = 0.0f;
    cudaEventSynchronize(to);
    cudaEventElapsedTime(&milliseconds, from, to);
    return 1000.0f * milliseconds;
}

// Advances host, which is in host memory, in place.
GpuTimes run_on_gpu(Maps host, World world, int steps) {
    size_t bytes = sizeof(float) * world.width * world.height;
    dim3 block(32, 8);
    dim3 grid((world.width + 31) / 32, (world.height + 7) / 8);
    GpuTimes times = {0.0f, 0.0f};

    // BEGIN SOLUTION: Allocate, upload, step, download and free. Time the copies and the steps apart.
    Maps now, next;
    for (float** map : {&now.white, &now.black, &next.white, &next.black}) {
        cudaMalloc(map, bytes);
    }

    cudaEvent_t started = mark();
    cudaMemcpy(now.white, host.white, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(now.black, host.black, bytes, cudaMemcpyHostToDevice);
    cudaEvent_t uploaded = mark();
    for (int step = 0; step < steps; step++) {
        daisy_step<<<grid, block>>>(now, next, world);
        std::swap(now, next);
    }
    cudaEvent_t stepped = mark();
    cudaMemcpy(host.white, now.white, bytes, cudaMemcpyDeviceToHost);
    cudaMemcpy(host.black, now.black, bytes, cudaMemcpyDeviceToHost);
    cudaEvent_t downloaded = mark();

    times.copies = microseconds_between(started, uploaded) + microseconds_between(stepped, downloaded);
    times.step = microseconds_between(uploaded, stepped) / steps;

    for (cudaEvent_t event : {started, uploaded, stepped, downloaded}) {
        cudaEventDestroy(event);
    }
    for (float* map : {now.white, now.black, next.white, next.black}) {
        cudaFree(map);
    }
    // END SOLUTION
    return times;
}

// The number of steps at which the CPU and the GPU take equally long, or -1 if the GPU never catches up.
__host__ __device__ float break_even(float copies, float cpu_step, float gpu_step) {
    float steps = 0.0f;
    // BEGIN SOLUTION: Set steps.
    steps = cpu_step > gpu_step ? copies / (cpu_step - gpu_step) : -1.0f;
    // END SOLUTION
    return steps;
}

// The rest is given: the CPU's timing, the test of break_even, and the report.

// The least of several tries, in microseconds.
float time_cpu_step(Maps now, World world, int threads) {
    std::vector<float> white(world.width * world.height), black(white.size());
    Maps next = {white.data(), black.data()};
    double least = INFINITY;
    for (int attempt = 0; attempt < 5; attempt++) {
        double start = omp_get_wtime();
#pragma omp parallel for num_threads(threads)
        for (int row = 0; row < world.height; row++) {
            for (int column = 0; column < world.width; column++) {
                step_cell(now, next, world, row, column);
            }
        }
        least = std::min(least, omp_get_wtime() - start);
    }
    return 1e6 * least;
}

__global__ void tabulate(const float* timings, float* break_evens) {
    const float* machine = timings + 3 * threadIdx.x;
    break_evens[threadIdx.x] = break_even(machine[0], machine[1], machine[2]);
}

void test_break_even(const float* timings, float* break_evens, int machines) {
    float *device_timings, *device_break_evens;
    cudaMalloc(&device_timings, 3 * machines * sizeof(float));
    cudaMalloc(&device_break_evens, machines * sizeof(float));
    cudaMemcpy(device_timings, timings, 3 * machines * sizeof(float), cudaMemcpyHostToDevice);
    tabulate<<<1, machines>>>(device_timings, device_break_evens);
    cudaMemcpy(break_evens, device_break_evens, machines * sizeof(float), cudaMemcpyDeviceToHost);
    cudaFree(device_timings);
    cudaFree(device_break_evens);
}

void report(const char* name, float cpu_step, GpuTimes gpu) {
    float steps = break_even(gpu.copies, cpu_step, gpu.step);
    printf("CPU, %s: %.1f us a step. ", name, cpu_step);
    if (steps < 0.0f) {
        printf("The GPU never catches up.\n");
    } else {
        printf("The GPU breaks even at %.1f steps.\n", steps);
    }
}

void solve(float* white, float* black, const float* timings, float* break_evens, float* bars, float* totals,
           int width, int height, int steps, float luminosity, int machines) {
    World world = {width, height, luminosity};
    Maps host = {white, black};

    // This goes first, so that starting the driver is no part of the GPU's times.
    test_break_even(timings, break_evens, machines);
    GpuTimes gpu = run_on_gpu(host, world, steps);
    if (!(gpu.copies > 0.0f && gpu.step > 0.0f)) {
        printf("run_on_gpu must time both the copies and the steps.\n");
        exit(1);
    }
    float serial = time_cpu_step(host, world, 1);
    float threaded = time_cpu_step(host, world, omp_get_max_threads());

    printf("GPU: %.1f us for the copies, and %.1f us a step.\n", gpu.copies, gpu.step);
    report("one thread", serial, gpu);
    report("all threads", threaded, gpu);

    // For the pictures.
    bars[0] = steps * serial;
    bars[1] = steps * threaded;
    bars[2] = gpu.copies;
    bars[3] = steps * gpu.step;
    for (int n = 0; n <= steps; n++) {
        totals[n] = n * serial;
        totals[(steps + 1) + n] = n * threaded;
        totals[2 * (steps + 1) + n] = gpu.copies + n * gpu.step;
    }
}
