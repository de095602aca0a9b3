#include <cstdio>

__global__ void hello() {
    printf("Hello from block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

int main() {
    hello<<<2, 4>>>();
    // A launch returns at once. What a kernel prints appears when the host waits for it.
    cudaDeviceSynchronize();
}
