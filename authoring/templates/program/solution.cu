#include <cuda_runtime.h>

__global__ void cube(float* values, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        values[i] = values[i] * values[i] * values[i];
    }
}

void solve(const float* x, float* cubes, int n) {
    // BEGIN SOLUTION: Allocate, copy in, launch, copy out, and free.
    size_t bytes = n * sizeof(float);
    float* values;
    cudaMalloc(&values, bytes);
    cudaMemcpy(values, x, bytes, cudaMemcpyHostToDevice);
    cube<<<(n + 255) / 256, 256>>>(values, n);
    cudaMemcpy(cubes, values, bytes, cudaMemcpyDeviceToHost);
    cudaFree(values);
    // END SOLUTION
}
