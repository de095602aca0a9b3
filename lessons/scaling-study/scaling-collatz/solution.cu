// The number of zeros below the lowest set bit of x, which must not be 0.
__device__ unsigned int trailing_zeros(unsigned int x) {
    return __ffs(x) - 1;
}

// The length of a start s goes in lengths[s - 1], for s from 1 to n.
// Launched with at least (n + 1) / 2 threads, in blocks of any size.
__global__ void collatz(unsigned int* lengths, unsigned int n) {
    unsigned int thread = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Follow one odd start down to 1. Store its length, and those of its doublings.
    unsigned int start = 2 * thread + 1;
    if (start > n) {
        return;
    }
    unsigned int steps = 0;
    unsigned int x = start;
    while (x != 1) {
        x = 3 * x + 1;
        unsigned int halvings = trailing_zeros(x);
        x >>= halvings;
        steps += 1 + halvings;
    }

    for (; start <= n; start *= 2) {
        lengths[start - 1] = steps;
        steps++;
    }
    // END SOLUTION
}
