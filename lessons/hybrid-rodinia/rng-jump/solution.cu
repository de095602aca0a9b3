// The map from x to a x + c. Unsigned arithmetic wraps round, which is the "modulo 2^32".
typedef struct {
    unsigned int a;
    unsigned int c;
} Jump;

// The one jump that equals so many steps of the generator.
__device__ Jump jump_of(int steps) {
    Jump total = {1u, 0u};
    // BEGIN SOLUTION: Take a jump of 1, 2, 4, ... steps for each bit that is set in steps.
    Jump power = {1664525u, 1013904223u};
    for (; steps > 0; steps /= 2) {
        if (steps % 2 == 1) {
            total.a = power.a * total.a;
            total.c = power.a * total.c + power.c;
        }
        // The same jump twice. c needs the old a.
        power.c = power.a * power.c + power.c;
        power.a = power.a * power.a;
    }
    // END SOLUTION
    return total;
}

// Fills states[first] to states[last - 1]. states[i] is i + 1 steps on from seed[0].
__global__ void generate(const unsigned int* seed, unsigned int* states, int first, int last) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    int threads = gridDim.x * blockDim.x;
    // BEGIN SOLUTION: Jump to this thread's first state, and then leap over the other threads' states.
    Jump start = jump_of(first + t + 1);
    Jump leap = jump_of(threads);
    unsigned int x = start.a * seed[0] + start.c;
    for (int i = first + t; i < last; i += threads) {
        states[i] = x;
        x = leap.a * x + leap.c;
    }
    // END SOLUTION
}
