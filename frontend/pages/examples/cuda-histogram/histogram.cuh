#pragma once

// Counts the values by their remainder. Many threads may hit one bin, so the sum is atomic.
__global__ void histogram(const unsigned* values, int n, unsigned* counts, int bins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        atomicAdd(&counts[values[i] % bins], 1);
    }
}
