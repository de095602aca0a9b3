// Fails with budget: each thread fills a run of its own, so a warp's stores lie far apart.
// The map from x to a x + c. Unsigned arithmetic wraps round, which is the "modulo 2^32".
typedef struct {
    unsigned int a;
    unsigned int c;
} Jump;

__device__ Jump jump_of(int steps) {
    Jump total = {1u, 0u};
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
    return total;
}

__global__ void generate(const unsigned int* seed, unsigned int* states, int first, int last) {
    int begin = first + 32 * (blockIdx.x * blockDim.x + threadIdx.x);
    Jump start = jump_of(begin);
    unsigned int x = start.a * seed[0] + start.c;
    for (int i = begin; i < min(begin + 32, last); i++) {
        x = 1664525u * x + 1013904223u;
        states[i] = x;
    }
}
