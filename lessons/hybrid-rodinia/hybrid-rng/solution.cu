#include <cuda_runtime.h>
#include <omp.h>

#include <cstring>

// These are given: see the statement.
void generate_on_cpu(unsigned int x, unsigned int* states, int count);
void chart_times(float* times, int n, float core_rate, float gpu_rate, float microseconds);

constexpr int CORES = 4;

// The map from x to a x + c. Unsigned arithmetic wraps round, which is the "modulo 2^32".
typedef struct {
    unsigned int a;
    unsigned int c;
} Jump;

// The one jump that equals so many steps. Both processors can call it.
__host__ __device__ Jump jump_of(int steps) {
    Jump total = {1u, 0u};
    Jump power = {1664525u, 1013904223u};
    for (; steps > 0; steps /= 2) {
        if (steps % 2 == 1) {
            total.a = power.a * total.a;
            total.c = power.a * total.c + power.c;
        }
        // The same jump twice. c needs the old a.
        power.c = power.a * power.c + power.c;
        power.a = power.a * power.a;
    }
    return total;
}

// Fills states[0] to states[count - 1] with the states that follow x, on a grid of any size.
__global__ void generate(unsigned int x, unsigned int* states, int count) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    int threads = gridDim.x * blockDim.x;
    Jump start = jump_of(t + 1);
    Jump leap = jump_of(threads);
    x = start.a * x + start.c;
    for (int i = t; i < count; i += threads) {
        states[i] = x;
        x = leap.a * x + leap.c;
    }
}

// The rates are in numbers per microsecond: of one core, and of the GPU with its download to pinned memory.
void solve(const unsigned int* seed, unsigned int* states, float* times, int n, float core_rate, float gpu_rate) {
    unsigned int *device_states, *pinned_states;
    cudaMalloc(&device_states, n * sizeof(unsigned int));
    cudaMallocHost(&pinned_states, n * sizeof(unsigned int));
    double started = omp_get_wtime();

    // BEGIN SOLUTION: Share the n states between the GPU and the four cores, so that all finish together.
    float gpu_share = gpu_rate / (gpu_rate + CORES * core_rate);
    int gpu_count = (int)(gpu_share * n);
    int cpu_count = n - gpu_count;

    // The GPU goes first, because asking it takes next to no time.
    generate<<<gpu_count / (256 * 32) + 1, 256>>>(seed[0], device_states, gpu_count);
    cudaMemcpyAsync(pinned_states, device_states, gpu_count * sizeof(unsigned int), cudaMemcpyDeviceToHost);

#pragma omp parallel for num_threads(CORES)
    for (int core = 0; core < CORES; core++) {
        int first = gpu_count + cpu_count * core / CORES;
        int last = gpu_count + cpu_count * (core + 1) / CORES;
        Jump jump = jump_of(first);
        generate_on_cpu(jump.a * seed[0] + jump.c, states + first, last - first);
    }

    cudaDeviceSynchronize();
    memcpy(states, pinned_states, gpu_count * sizeof(unsigned int));
    // END SOLUTION

    chart_times(times, n, core_rate, gpu_rate, 1e6 * (omp_get_wtime() - started));
    cudaFree(device_states);
    cudaFreeHost(pinned_states);
}
