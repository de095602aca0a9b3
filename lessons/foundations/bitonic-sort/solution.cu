#define BLOCK 256
#define RUN 512
#define LARGEST_KEY 0xffffffffu

// Launched with one block of BLOCK threads for each run.
__global__ void sort_runs(unsigned int* keys, int n) {
    __shared__ unsigned int tile[RUN];

    int t = threadIdx.x;
    int start = blockIdx.x * RUN;
    // BEGIN SOLUTION: Load the run and pad it, take it through the 45 stages, and store it.
    for (int slot = t; slot < RUN; slot += BLOCK) {
        tile[slot] = start + slot < n ? keys[start + slot] : LARGEST_KEY;
    }
    __syncthreads();

    for (int size = 2; size <= RUN; size *= 2) {
        for (int stride = size / 2; stride > 0; stride /= 2) {
            // Slot number t among those whose `stride` bit is clear.
            int low = 2 * t - (t & (stride - 1));
            int high = low + stride;
            bool is_rising = (low & size) == 0;
            unsigned int a = tile[low];
            unsigned int b = tile[high];
            tile[low] = is_rising ? min(a, b) : max(a, b);
            tile[high] = is_rising ? max(a, b) : min(a, b);
            __syncthreads();
        }
    }

    for (int slot = t; slot < RUN && start + slot < n; slot += BLOCK) {
        keys[start + slot] = tile[slot];
    }
    // END SOLUTION
}
