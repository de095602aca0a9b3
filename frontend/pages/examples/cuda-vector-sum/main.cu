#include <cstdio>
#include <vector>

__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}

int main() {
    const int n = 1000;
    const size_t bytes = n * sizeof(float);
    std::vector<float> a(n), b(n), c(n);
    for (int i = 0; i < n; i++) {
        a[i] = i;
        b[i] = 2 * i;
    }

    float *device_a, *device_b, *device_c;
    cudaMalloc(&device_a, bytes);
    cudaMalloc(&device_b, bytes);
    cudaMalloc(&device_c, bytes);
    cudaMemcpy(device_a, a.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(device_b, b.data(), bytes, cudaMemcpyHostToDevice);

    add<<<(n + 255) / 256, 256>>>(device_a, device_b, device_c, n);

    cudaMemcpy(c.data(), device_c, bytes, cudaMemcpyDeviceToHost);
    printf("c[1] = %g, c[%d] = %g\n", c[1], n - 1, c[n - 1]);

    cudaFree(device_a);
    cudaFree(device_b);
    cudaFree(device_c);
}
