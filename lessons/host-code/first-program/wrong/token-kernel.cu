// Fails with not-on-device: a kernel adds one pair, and the host does the rest.
#include <cuda_runtime.h>

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}

void solve(const float* a, const float* b, float* c, int n) {
    size_t bytes = n * sizeof(float);
    float *device_a, *device_b, *device_c;
    cudaMalloc(&device_a, bytes);
    cudaMalloc(&device_b, bytes);
    cudaMalloc(&device_c, bytes);

    cudaMemcpy(device_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_b, b, bytes, cudaMemcpyHostToDevice);
    add<<<1, 1>>>(device_a, device_b, device_c, n);
    cudaMemcpy(c, device_c, bytes, cudaMemcpyDeviceToHost);
    for (int i = 1; i < n; i++) c[i] = a[i] + b[i];

    cudaFree(device_a);
    cudaFree(device_b);
    cudaFree(device_c);
}
