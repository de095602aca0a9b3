// The number of zeros below the lowest set bit of x, which must not be 0.
uint trailing_zeros(uint x) {
    return 31 - clz(x & -x);
}

// The length of a start s goes in lengths[s - 1], for s from 1 to n.
// Launched with at least (n + 1) / 2 work-items, in work-groups of any size.
__kernel void collatz(__global uint* lengths, uint n) {
    uint thread = get_global_id(0);
    // BEGIN SOLUTION: Follow one odd start down to 1. Store its length, and those of its doublings.
    uint start = 2 * thread + 1;
    if (start > n) {
        return;
    }
    uint steps = 0;
    uint x = start;
    while (x != 1) {
        x = 3 * x + 1;
        uint halvings = trailing_zeros(x);
        x >>= halvings;
        steps += 1 + halvings;
    }

    for (; start <= n; start *= 2) {
        lengths[start - 1] = steps;
        steps++;
    }
    // END SOLUTION
}
