// Launched with a thread for each column. `factors` has n * n floats, for your own use.
__global__ void relax_lines(const float* u, const float* b, const float* obstacle, float* next,
                            float* factors, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Solve column x, and store it in next, lifted over the obstacle.
    if (x >= n) return;

    // Going up, each node becomes value + factor * (the node above). The old heights of the
    // column move through three registers, so that each is loaded once.
    float value = 0.0f, factor = 0.0f, below = 0.0f, own = u[x];
    for (int y = 0; y < n; y++) {
        int at = y * n + x;
        float above = y < n - 1 ? u[at + n] : 0.0f, lowest = obstacle[at];
        float known = b[at] + (x > 0 ? u[at - 1] : 0.0f) + (x < n - 1 ? u[at + 1] : 0.0f);
        bool pinned = 0.25f * (known + below + above) <= lowest;
        factor = pinned ? 0.0f : 1.0f / (4.0f - factor);
        value = pinned ? lowest : (known + value) * factor;
        next[at] = value;
        factors[at] = factor;
        below = own;
        own = above;
    }

    float height = 0.0f;
    for (int y = n - 1; y >= 0; y--) {
        int at = y * n + x;
        height = next[at] + factors[at] * height;
        next[at] = fmaxf(height, obstacle[at]);
    }
    // END SOLUTION
}

// Launched with a thread for each node, in blocks of 32 x 8.
__global__ void richardson(const float* u, const float* b, const float* obstacle, float* next, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n) {
        int at = y * n + x;
        float beside = (x > 0 ? u[at - 1] : 0.0f) + (x < n - 1 ? u[at + 1] : 0.0f);
        float along = (y > 0 ? u[at - n] : 0.0f) + (y < n - 1 ? u[at + n] : 0.0f);
        next[at] = fmaxf(0.25f * (b[at] + beside + along), obstacle[at]);
    }
}

// For the application, with one block of 256: the residual, from how far a Richardson sweep moved u.
__global__ void measure(const float* u, const float* swept, const float* b, float* history, int size,
                        int slot) {
    __shared__ float largest[256];
    float most = 0.0f;
    for (int i = threadIdx.x; i < size; i += 256) most = fmaxf(most, fabsf(swept[i] - u[i]));
    largest[threadIdx.x] = most;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int t = 1; t < 256; t++) most = fmaxf(most, largest[t]);
        history[slot] = 4.0f * most / fabsf(b[0]);
    }
}
