// Fails with budget: every start makes its whole journey, one step at a time.
__global__ void collatz(unsigned int* lengths, unsigned int n) {
    for (unsigned int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        unsigned int steps = 0;
        for (unsigned int x = i + 1; x != 1; steps++) {
            x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        }
        lengths[i] = steps;
    }
}
