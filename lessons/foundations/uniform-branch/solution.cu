__device__ float exponential(float x, int terms) {
    float sum = 1.0f;
    for (int k = terms; k > 0; k--) {
        sum = 1.0f + sum * x / k;
    }
    return sum;
}

__device__ float sine(float x, int terms) {
    float sum = 1.0f;
    for (int k = terms; k > 0; k--) {
        sum = 1.0f - sum * x * x / (2 * k * (2 * k + 1));
    }
    return x * sum;
}

// Launched with blocks of 256 threads, and at least n threads in all.
__global__ void two_series(const float* x, float* y, int n, int terms) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Choose this thread's element, so that its whole warp calls the same function.
    int warp = thread / 32;
    int lane = thread % 32;
    // Two warps share 64 elements: the first takes the even ones, and the second the odd ones.
    int i = warp / 2 * 64 + 2 * lane + warp % 2;

    if (i < n) {
        y[i] = i % 2 == 0 ? exponential(x[i], terms) : sine(x[i], terms);
    }
    // END SOLUTION
}
