// Launched with 2 blocks of 128 threads, whatever n is.
__global__ void relu(const float* x, float* y, int n) {
    // BEGIN SOLUTION: Loop over this thread's share of the elements. fmaxf(a, b) gives the larger float.
    int stride = gridDim.x * blockDim.x;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) {
        y[i] = fmaxf(x[i], 0.0f);
    }
    // END SOLUTION
}
