// Fails with budget: Hillis and Steele's scan works on every slot in every step.
#define BLOCK 256
#define RUN 512

// Scans each run of x by itself, and stores the run's sum in totals.
// Launched with one block of BLOCK threads for each run.
__global__ void scan_runs(const int* x, int* y, int* totals, int n) {
    __shared__ int tree[RUN];

    int t = threadIdx.x;
    int start = blockIdx.x * RUN;
    for (int slot = t; slot < RUN; slot += BLOCK) {
        tree[slot] = start + slot < n ? x[start + slot] : 0;
    }
    __syncthreads();

    for (int stride = 1; stride < RUN; stride *= 2) {
        int low = t >= stride ? tree[t - stride] : 0;
        int high = tree[t + BLOCK - stride];
        __syncthreads();
        tree[t] += low;
        tree[t + BLOCK] += high;
        __syncthreads();
    }
    int low = t > 0 ? tree[t - 1] : 0;
    int high = tree[t + BLOCK - 1];
    if (t == 0) {
        totals[blockIdx.x] = tree[RUN - 1];
    }
    __syncthreads();
    tree[t] = low;
    tree[t + BLOCK] = high;

    for (int slot = t; slot < RUN && start + slot < n; slot += BLOCK) {
        y[start + slot] = tree[slot];
    }
}

// offsets holds the sum of all the runs before each. Launched with at least n threads.
__global__ void add_offsets(const int* offsets, int* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        y[i] += offsets[i / RUN];
    }
}
