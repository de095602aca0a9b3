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

    // BEGIN SOLUTION: Sweep up, move the root to totals, and sweep down.
    for (int stride = 1; stride < RUN; stride *= 2) {
        int right = (t + 1) * 2 * stride - 1;
        if (right < RUN) {
            tree[right] += tree[right - stride];
        }
        __syncthreads();
    }

    // Thread 0 alone takes the next step too, so no barrier is needed before it.
    if (t == 0) {
        totals[blockIdx.x] = tree[RUN - 1];
        tree[RUN - 1] = 0;
    }

    for (int stride = RUN / 2; stride > 0; stride /= 2) {
        int right = (t + 1) * 2 * stride - 1;
        if (right < RUN) {
            int left_sum = tree[right - stride];
            int before = tree[right];
            tree[right - stride] = before;
            tree[right] = before + left_sum;
        }
        __syncthreads();
    }
    // END SOLUTION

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
