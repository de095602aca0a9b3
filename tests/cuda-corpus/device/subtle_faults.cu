// Faults that a GPU usually hides, one to a kernel. Each marked line has a finding of its kind, and no other line has one.
#include <initializer_list>

__constant__ float weights[3] = {1, 2, 1};
struct Body { float x, y; int tag; };

__global__ void unsetSum(const int *in, int *out) {
    int sum;
    for (int k = 0; k < 4; k++) sum += in[k]; // BUG: uninitialized
    out[threadIdx.x] = sum;
}

__global__ void unsetOnOnePath(const int *in, int *out) {
    int value;
    if (threadIdx.x < 20) value = in[threadIdx.x];
    out[threadIdx.x] = value; // BUG: uninitialized
}

__global__ void unsetLocalArray(const int *in, int *out) {
    int counts[4];
    counts[in[threadIdx.x] % 4]++; // BUG: uninitialized
    out[threadIdx.x] = counts[in[threadIdx.x] % 4];
}

__global__ void unsetSharedBins(const int *in, int *out) {
    __shared__ int bins[8];
    atomicAdd(&bins[in[threadIdx.x] % 8], 1); // BUG: uninitialized
}

__global__ void unsetField(const int *in, int *out) {
    Body body;
    body.x = in[0];
    Body *seen = &body;
    if (fmaxf(seen->x, seen->y) > 0) out[threadIdx.x] = 1; // BUG: uninitialized
}

__global__ void missingSecondBarrier(const int *in, int *out) {
    __shared__ int tile[64];
    int sum = 0;
    for (int round = 0; round < 2; round++) {
        tile[threadIdx.x] = in[threadIdx.x] + round;
        __syncthreads();
        sum += tile[63 - threadIdx.x]; // BUG: race
    }
    out[threadIdx.x] = sum;
}

__global__ void clearedWithoutBarrier(const int *in, int *out) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    atomicAdd(&total, 1); // BUG: race
}

__global__ void lostUpdate(const int *in, int *out) {
    if (threadIdx.x == 0) out[0] += 1; // BUG: race
}

__global__ void neighbouringBytes(const int *in, int *out) {
    char *bytes = (char *)out;
    bytes[threadIdx.x] = 1;
    if (threadIdx.x == 40) bytes[7] = 2; // BUG: race
}

__global__ void handOverWithoutFence(const int *in, int *out) {
    if (threadIdx.x != 0) return;
    out[1 + blockIdx.x] = 5;
    if (atomicAdd(&out[0], 1) == 1) out[9] = out[1] + out[2]; // BUG: race
}

__global__ void blockFenceAcrossBlocks(const int *in, int *out) {
    if (threadIdx.x != 0) return;
    out[1 + blockIdx.x] = 5;
    __threadfence_block();
    if (atomicAdd(&out[0], 1) == 1) out[9] = out[1] + out[2]; // BUG: race
}

__global__ void warpSyncAcrossWarps(const int *in, int *out) {
    __shared__ int tile[64];
    tile[threadIdx.x] = in[threadIdx.x];
    __syncwarp();
    if (threadIdx.x >= 32) out[threadIdx.x] = tile[threadIdx.x - 32]; // BUG: race
}

__global__ void beforeTheStart(const int *in, int *out) {
    int i = threadIdx.x;
    out[i] = in[i] - in[i - 1]; // BUG: out-of-bounds
}

__global__ void rowPastTheTile(const int *in, int *out) {
    __shared__ Body tile[4][16];
    tile[threadIdx.x / 16 + 1][threadIdx.x % 16].y = 1; // BUG: out-of-bounds
}

__global__ void pastTheConstants(const int *in, int *out) {
    out[threadIdx.x] = weights[threadIdx.x % 4]; // BUG: out-of-bounds
}

__global__ void dynamicSizeInElements(const int *in, int *out) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = in[threadIdx.x]; // BUG: out-of-bounds
}

__device__ void fillFive(int *row) {
    for (int k = 0; k < 5; k++) row[k] = k; // BUG: out-of-bounds
}

__global__ void localThroughAPointer(const int *in, int *out) {
    int four[4], after[4] = {};
    fillFive(four);
    out[threadIdx.x] = four[threadIdx.x % 4] + after[threadIdx.x % 4];
}

__global__ void shuffleFromEndedLanes(const int *in, int *out) {
    if (threadIdx.x >= 20) return;
    int sum = in[threadIdx.x];
    for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d); // BUG: warp-mask
    if (threadIdx.x == 0) *out = sum;
}

__global__ void fullMaskInABranch(const int *in, int *out) {
    if (threadIdx.x < 8) out[threadIdx.x] = __ballot_sync(~0u, in[threadIdx.x] > 3); // BUG: warp-mask
    __syncthreads();
}

__global__ void barrierInEachArm(const int *in, int *out) {
    if (threadIdx.x % 2) {
        __syncthreads(); // BUG: barrier-divergence
    } else {
        __syncthreads();
    }
}

__global__ void lockNeverReleased(const int *in, int *out) {
    while (atomicCAS(out, 0, 1) != 0) {} // BUG: endless-loop
}

int main() {
    int values[64], *in, *out;
    for (int i = 0; i < 64; i++) values[i] = i;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, sizeof values);
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    auto run = [&](void (*kernel)(const int *, int *), int blocks) {
        cudaMemset(out, 0, sizeof values);
        kernel<<<blocks, 64, 64>>>(in, out);
    };
    for (auto kernel : {lostUpdate, handOverWithoutFence, blockFenceAcrossBlocks}) run(kernel, 2);
    for (auto kernel : {unsetSum, unsetOnOnePath, unsetLocalArray, unsetSharedBins, unsetField, missingSecondBarrier,
                        clearedWithoutBarrier, neighbouringBytes, warpSyncAcrossWarps, beforeTheStart, rowPastTheTile,
                        pastTheConstants, dynamicSizeInElements, localThroughAPointer, shuffleFromEndedLanes,
                        fullMaskInABranch, barrierInEachArm, lockNeverReleased})
        run(kernel, 1);
    cudaFree(in);
    cudaFree(out);
}
