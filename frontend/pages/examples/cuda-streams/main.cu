// With two streams, one half's copies can overlap the other half's work.

#include <cstdio>
#include <initializer_list>

const int HALF = 1 << 17;

__global__ void square(float* x) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    x[i] *= x[i];
}

float milliseconds(float* host, float* device, cudaStream_t first, cudaStream_t second) {
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventRecord(start);
    for (int offset : {0, HALF}) {
        cudaStream_t stream = offset == 0 ? first : second;
        size_t bytes = HALF * sizeof(float);
        cudaMemcpyAsync(device + offset, host + offset, bytes, cudaMemcpyHostToDevice, stream);
        square<<<HALF / 256, 256, 0, stream>>>(device + offset);
        cudaMemcpyAsync(host + offset, device + offset, bytes, cudaMemcpyDeviceToHost, stream);
    }
    cudaEventRecord(end);
    cudaEventSynchronize(end);
    float time;
    cudaEventElapsedTime(&time, start, end);
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return time;
}

int main() {
    // Only copies from pinned memory can overlap.
    float *host, *device;
    cudaMallocHost(&host, 2 * HALF * sizeof(float));
    cudaMalloc(&device, 2 * HALF * sizeof(float));
    for (int i = 0; i < 2 * HALF; i++) {
        host[i] = i % 10;
    }
    cudaStream_t a, b;
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);

    printf("one stream:  %.3f ms\n", milliseconds(host, device, a, a));
    printf("two streams: %.3f ms\n", milliseconds(host, device, a, b));

    cudaStreamDestroy(a);
    cudaStreamDestroy(b);
    cudaFree(device);
    cudaFreeHost(host);
}
