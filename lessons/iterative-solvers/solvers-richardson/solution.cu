// Launched with a thread for each node, in blocks of 32 x 8.
__global__ void richardson(const float* u, const float* b, const float* obstacle, float* next, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    // BEGIN SOLUTION: Store the node's balanced height, or the obstacle's if that is higher.
    if (x < n && y < n) {
        int at = y * n + x;
        float beside = (x > 0 ? u[at - 1] : 0.0f) + (x < n - 1 ? u[at + 1] : 0.0f);
        float along = (y > 0 ? u[at - n] : 0.0f) + (y < n - 1 ? u[at + n] : 0.0f);
        next[at] = fmaxf(0.25f * (b[at] + beside + along), obstacle[at]);
    }
    // END SOLUTION
}
