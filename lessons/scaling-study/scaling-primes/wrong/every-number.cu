// Fails with budget: every second lane has an even number, and is idle at once.
// A prime p is counted in counts[p / stretch]. counts starts at zero.
// Launched with at least n / 2 threads, in blocks of any size.
__global__ void count_primes(unsigned int* counts, unsigned int n, unsigned int stretch) {
    unsigned int thread = blockIdx.x * blockDim.x + threadIdx.x;
    for (unsigned int candidate = thread; candidate < n; candidate += gridDim.x * blockDim.x) {
        bool is_prime = candidate == 2 || (candidate > 2 && candidate % 2 == 1);
        for (unsigned int divisor = 3; is_prime && divisor * divisor <= candidate; divisor += 2) {
            is_prime = candidate % divisor != 0;
        }
        if (is_prime) {
            atomicAdd(&counts[candidate / stretch], 1);
        }
    }
}
