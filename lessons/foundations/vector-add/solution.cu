// Launched with blocks of 256 threads, and at least n threads in all.
__global__ void vector_add(const float* a, const float* b, float* c, int n) {
    // BEGIN SOLUTION: Find this thread's index i. If it is below n, compute c[i].
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        c[i] = a[i] + b[i];
    }
    // END SOLUTION
}
