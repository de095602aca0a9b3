// Sound code that a careless checker would report.
#include <cstdio>
#include <cuda/atomic>
#include <initializer_list>

struct Padded { char tag; double value; short small; };

__global__ void fenceThenBarrierThenAtomic(const int *in, int *out) {
    __shared__ bool isLast;
    out[64 + blockIdx.x * 64 + threadIdx.x] = in[threadIdx.x];
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) isLast = atomicAdd(&out[0], 1) == gridDim.x - 1;
    __syncthreads();
    if (isLast) atomicAdd(&out[1], out[64 + 63 - threadIdx.x] + out[128 + threadIdx.x]);
}

__global__ void chainOfVolatileFlags(const int *in, int *out) {
    volatile int *flags = out, *sums = out + 8;
    __shared__ int turn;
    if (threadIdx.x != 0) return;
    turn = atomicAdd(&out[20], 1);
    while (turn > 0 && flags[turn - 1] == 0) {}
    __threadfence();
    out[32 + turn] = turn > 0 ? out[31 + turn] + 2 : 1;
    sums[turn] = turn;
    __threadfence();
    flags[turn] = 1;
}

__global__ void releaseAndAcquire(const int *in, int *out) {
    cuda::atomic_ref<int, cuda::thread_scope_device> ready(out[0]);
    if (blockIdx.x == 2 && threadIdx.x == 5) {
        out[1] = 42;
        ready.store(1, cuda::memory_order_release);
    } else if (blockIdx.x == 0) {
        while (ready.load(cuda::memory_order_acquire) == 0) {}
        out[2 + threadIdx.x] = out[1];
    }
}

__global__ void sharedLockInALoop(const int *in, int *out) {
    __shared__ int lock, sum;
    if (threadIdx.x == 0) lock = sum = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicCAS(&lock, 0, 1) == 0) {
            __threadfence_block();
            sum += in[threadIdx.x];
            __threadfence_block();
            atomicExch(&lock, 0);
            done = true;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void halfWarpsSyncApart(const int *in, int *out) {
    __shared__ int tile[64];
    int t = threadIdx.x;
    tile[t] = in[t];
    __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000);
    int other = tile[t ^ 15];
    if (t % 2) __syncwarp(); else __syncwarp();
    tile[t] = other;
    __syncwarp();
    out[blockIdx.x * 64 + t] = tile[t ^ 16];
}

__global__ void neighbouringBytes(const int *in, int *out) {
    ((char *)out)[blockIdx.x * 64 + threadIdx.x] += in[threadIdx.x];
    if (in[threadIdx.x] % 7 == 0) out[100] = 1;
}

__global__ void unsetButUnused(const int *in, int *out) {
    __shared__ int tile[80];
    __shared__ Padded records[64];
    int t = threadIdx.x, maybe;
    Padded own;
    own.tag = 1, own.value = t, own.small = 2;
    records[t] = own;
    tile[t] = in[t];
    if (t < 10) maybe = 3;
    __syncthreads();
    int next = tile[t + 1];
    Padded copy = records[63 - t];
    out[blockIdx.x * 64 + t] = (t < 63 ? next : 0) + (t < 10 ? maybe : 0) + copy.tag + (int)copy.value;
}

__global__ void ballotMaskedReduction(const int *in, int *out) {
    unsigned mask = __ballot_sync(~0u, threadIdx.x < 52);
    if (threadIdx.x < 52) {
        int sum = in[threadIdx.x], lane = threadIdx.x % 32, count = __popc(mask);
        for (int d = 16; d > 0; d /= 2) {
            int other = __shfl_down_sync(mask, sum, d);
            if (lane + d < count) sum += other;
        }
        if (lane == 0) atomicAdd(out, sum);
    }
}

__global__ void pointerOnePastTheEnd(const int *in, int *out) {
    int values[4] = {1, 2, 3, 4}, sum = 0;
    for (int *at = values + 4; at != values;) sum += *--at;
    const int *oneBased = in - 1;
    for (int value : values) sum += oneBased[value];
    out[blockIdx.x * 64 + threadIdx.x] = sum;
}

int main() {
    int *in, *out;
    cudaMallocManaged(&in, 64 * sizeof(int));
    cudaMallocManaged(&out, 256 * sizeof(int));
    for (int i = 0; i < 64; i++) in[i] = i * i % 23;
    for (auto kernel : {fenceThenBarrierThenAtomic, chainOfVolatileFlags, releaseAndAcquire, sharedLockInALoop, halfWarpsSyncApart,
                        neighbouringBytes, unsetButUnused, ballotMaskedReduction, pointerOnePastTheEnd}) {
        cudaMemset(out, 0, 256 * sizeof(int));
        kernel<<<3, 64>>>(in, out);
        cudaDeviceSynchronize();
        unsigned sum = 0;
        for (int i = 0; i < 256; i++) sum = sum * 31 + out[i];
        printf("%u\n", sum);
    }
    cudaFree(in);
    cudaFree(out);
}
