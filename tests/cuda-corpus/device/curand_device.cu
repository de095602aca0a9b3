// cuRAND's device API, with two of its generators.
#include <cstdio>
#include <curand_kernel.h>

template <class State> __global__ void draw(unsigned *bits, double *sum) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    State state;
    curand_init(1234, i, 0, &state);
    atomicXor(bits, curand(&state));
    atomicAdd(sum, curand_uniform(&state) + curand_normal(&state) + curand_normal_double(&state));
}

template <class State> void show(const char *name) {
    struct Totals { unsigned bits; double sum; } *totals;
    cudaMallocManaged(&totals, sizeof *totals);
    *totals = {};
    draw<State><<<2, 32>>>(&totals->bits, &totals->sum);
    cudaDeviceSynchronize();
    printf("%s %08x %.2f\n", name, totals->bits, totals->sum);
    cudaFree(totals);
}

int main() {
    show<curandState>("xorwow");
    show<curandStatePhilox4_32_10_t>("philox");
}
