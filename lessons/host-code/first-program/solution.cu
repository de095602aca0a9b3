#include <cuda_runtime.h>

__global__ void add(const float* a, const float* b, float* c, int n) {
    // BEGIN SOLUTION: Compute this thread's element of c.
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
    // END SOLUTION
}

// a, b and c are in host memory.
void solve(const float* a, const float* b, float* c, int n) {
    // BEGIN SOLUTION: Allocate, copy in, launch, copy out, and free.
    size_t bytes = n * sizeof(float);
    float *device_a, *device_b, *device_c;
    cudaMalloc(&device_a, bytes);
    cudaMalloc(&device_b, bytes);
    cudaMalloc(&device_c, bytes);

    cudaMemcpy(device_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_b, b, bytes, cudaMemcpyHostToDevice);
    add<<<(n + 255) / 256, 256>>>(device_a, device_b, device_c, n);
    cudaMemcpy(c, device_c, bytes, cudaMemcpyDeviceToHost);

    cudaFree(device_a);
    cudaFree(device_b);
    cudaFree(device_c);
    // END SOLUTION
}
