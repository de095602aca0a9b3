// The argument is the number of bins, and the values come from standard input.

#include <cstdio>
#include <cstdlib>

#include "histogram.cuh"

int main(int argc, char** argv) {
    const int capacity = 4096;
    int bins = argc > 1 ? atoi(argv[1]) : 0;
    if (bins < 1) {
        fprintf(stderr, "Give the number of bins as the argument.\n");
        return 1;
    }

    // Host and device can both use managed memory.
    unsigned *values, *counts;
    cudaMallocManaged(&values, capacity * sizeof(unsigned));
    cudaMallocManaged(&counts, bins * sizeof(unsigned));
    cudaMemset(counts, 0, bins * sizeof(unsigned));
    int n = 0;
    while (n < capacity && scanf("%u", &values[n]) == 1) {
        n++;
    }

    histogram<<<n / 128 + 1, 128>>>(values, n, counts, bins);
    cudaDeviceSynchronize();
    for (int bin = 0; bin < bins; bin++) {
        printf("remainder %d: %u\n", bin, counts[bin]);
    }

    cudaFree(values);
    cudaFree(counts);
}
