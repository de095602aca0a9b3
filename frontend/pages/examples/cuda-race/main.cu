// On a real GPU this program often prints the right answer. Run it to see why it is still wrong.

#include <cstdio>

const int N = 64;

__global__ void reverse(int* values) {
    __shared__ int tile[N];
    tile[threadIdx.x] = values[threadIdx.x];
    values[threadIdx.x] = tile[N - 1 - threadIdx.x];
}

int main() {
    int* values;
    cudaMallocManaged(&values, N * sizeof(int));
    for (int i = 0; i < N; i++) {
        values[i] = i;
    }
    reverse<<<1, N>>>(values);
    cudaDeviceSynchronize();
    printf("first %d, last %d\n", values[0], values[N - 1]);
    cudaFree(values);
}
