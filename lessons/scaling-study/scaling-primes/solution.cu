// A prime p is counted in counts[p / stretch]. counts starts at zero.
// Launched with at least n / 2 threads, in blocks of any size.
__global__ void count_primes(unsigned int* counts, unsigned int n, unsigned int stretch) {
    unsigned int thread = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Test this thread's candidate, and count it if it is a prime below n.
    // 1 is no prime, so its thread takes the only even one.
    unsigned int candidate = thread == 0 ? 2 : 2 * thread + 1;
    if (candidate >= n) {
        return;
    }
    for (unsigned int divisor = 3; divisor * divisor <= candidate; divisor += 2) {
        if (candidate % divisor == 0) {
            return;
        }
    }
    atomicAdd(&counts[candidate / stretch], 1);
    // END SOLUTION
}
