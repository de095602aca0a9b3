#define RADIUS 1000

// Dart i landed at (darts[2 * i], darts[2 * i + 1]). hits starts at zero.
// Launched with blocks of 256 threads, and at least n threads in all.
__global__ void count_hits(const int* darts, int* hits, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int x = darts[2 * i];
        int y = darts[2 * i + 1];
        if (x * x + y * y < RADIUS * RADIUS) {
            hits[0] += 1;
        }
    }
}
