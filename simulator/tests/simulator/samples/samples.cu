// The source of the two PTX files, from `nvcc -arch=compute_80 -ptx` with `-G` and with `-lineinfo`.
// Paths in them are cut to their last part, and debug bytes joined into fewer lines.
extern "C" __device__ int printf(const char *, ...);

struct Pair { char tag; double value; };
__constant__ short weights[3] = {1, -2, 3};
__device__ int counter, *counterAddress = &counter;

__device__ __noinline__ int depth(Pair pair, int n) { return n <= 0 ? pair.tag : 1 + depth(pair, n - 1); }
__device__ int twice(int x) { return 2 * x; }
__device__ int (*operation)(int) = twice;

__global__ void memory(int4 *data, int n) {
    __shared__ float tile[2][32];
    extern __shared__ int extra[];
    int own[4], t = threadIdx.x + 32 * threadIdx.y;
    int4 value = data[t];
    for (int k = 0; k < 4; k++) own[k] = value.x * k + weights[k % n];
    tile[threadIdx.y][threadIdx.x] = own[t & 3] / 3.0f;
    extra[t] = __syncthreads_count(t & 1);
    while (atomicCAS(counterAddress, 0, 1) != 0) {}
    __threadfence();
    data[100].y += extra[t] + (int)sqrt((double)tile[0][31 - threadIdx.x]);
    __threadfence();
    atomicExch(counterAddress, 0);
}

__global__ void lanes(long long *data, Pair pair) {
    int x = operation(threadIdx.x) + depth(pair, threadIdx.x % 3);
    x += __shfl_xor_sync(~0u, x, 4) + __popc(__ballot_sync(~0u, x > 9)) + __match_any_sync(~0u, x & 3);
    __syncwarp();
    if (x % 64 == 5) printf("%d %s %5.1f\n", x, "five", pair.value);
    data[threadIdx.x] = __mul64hi(data[64], x) >> (x & 7);
}
