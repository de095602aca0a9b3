// Times work with events, and prints its name and microseconds.
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

// A real GPU needs the median of many.
int repeats = 1;

template <class Work> void measure(const char *name, int size, Work work) {
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    std::vector<float> times(repeats);
    for (float &ms : times) {
        cudaEventRecord(start);
        work();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&ms, start, stop);
    }
    std::sort(times.begin(), times.end());
    printf("%s/%d %.1f\n", name, size, times[repeats / 2] * 1000);
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
}
