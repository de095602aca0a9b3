// A prime p is counted in counts[p / stretch]. counts starts at zero.
// Launched with at least n / 2 work-items, in work-groups of any size.
__kernel void count_primes(__global uint* counts, uint n, uint stretch) {
    uint thread = get_global_id(0);
    // BEGIN SOLUTION: Test this work-item's candidate, and count it if it is a prime below n.
    // 1 is no prime, so its work-item takes the only even one.
    uint candidate = thread == 0 ? 2 : 2 * thread + 1;
    if (candidate >= n) {
        return;
    }
    for (uint divisor = 3; divisor * divisor <= candidate; divisor += 2) {
        if (candidate % divisor == 0) {
            return;
        }
    }
    atomic_add(&counts[candidate / stretch], 1);
    // END SOLUTION
}
