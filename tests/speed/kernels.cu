// One text for the simulator, as CUDA, and for its peers, as OpenCL C.
#ifdef __OPENCL_VERSION__
#define __global__ __kernel
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define GLOBAL __global
#define THREAD(axis, name) (int)get_local_id(axis)
#define BLOCK(axis, name) (int)get_group_id(axis)
#else
#define GLOBAL
#define THREAD(axis, name) (int)threadIdx.name
#define BLOCK(axis, name) (int)blockIdx.name
#endif

__global__ void product(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = THREAD(0, x), y = THREAD(1, y), column = BLOCK(0, x) * 16 + x, row = BLOCK(1, y) * 16 + y;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[y][x] = a[row * n + start + x];
        right[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

__global__ void reduction(GLOBAL const float *in, GLOBAL float *out, int n) {
    __shared__ float sums[256];
    int t = THREAD(0, x), i = BLOCK(0, x) * 256 + t;
    sums[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (int stride = 128; stride > 0; stride /= 2) {
        if (t < stride) sums[t] += sums[t + stride];
        __syncthreads();
    }
    if (t == 0) out[BLOCK(0, x)] = sums[0];
}

__global__ void stencil(GLOBAL const float *in, GLOBAL float *out, int n) {
    int x = BLOCK(0, x) * 32 + THREAD(0, x), y = BLOCK(1, y) * 8 + THREAD(1, y), i = y * n + x;
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1) out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * in[i];
}

__global__ void histogram(GLOBAL const float *in, GLOBAL int *bins, int n) {
    __shared__ int own[64];
    int t = THREAD(0, x), i = BLOCK(0, x) * 256 + t;
    if (t < 64) own[t] = 0;
    __syncthreads();
    if (i < n) atomicAdd(&own[(int)(in[i] * 64)], 1);
    __syncthreads();
    if (t < 64) atomicAdd(&bins[t], own[t]);
}

// Collatz lengths: neighbouring lanes take different branches, and leave the loop at different times.
__global__ void divergent(GLOBAL const float *in, GLOBAL int *steps, int n) {
    int i = BLOCK(0, x) * 256 + THREAD(0, x), count = 0;
    for (unsigned value = 1 + (unsigned)(in[i] * 9999); value != 1; count++) {
        if (value % 2 == 0) value /= 2;
        else value = 3 * value + 1;
    }
    steps[i] = count;
}

#ifndef __OPENCL_VERSION__
// The most that the race check must remember: each byte is written, and then read by two other threads.
__global__ void bytes(const float *in, unsigned char *out, int n) {
    unsigned char *own = out + blockIdx.x * 1024;
    for (int i = threadIdx.x; i < 1024; i += 256) own[i] = i;
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 256) {
        if (own[i ^ 1] == own[i ^ 2]) printf("%f\n", in[0]);
    }
}

// Not timed: what is likeliest to differ between platforms, and a finding of several kinds.
__global__ void medley(const float *in, float *out, int n) {
    __shared__ float tile[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    float x = in[i] * 40 - 20, unset;
    double wide = fma((double)x, 1e-300, sqrt((double)x)) + exp((double)x) / (t - 7);
    tile[t] = fmaf(x, x, -x) + powf(x, 1.5f) + __sinf(x) + tanhf(x) + __fmul_rd(x, 1e-39f) + fminf(0.0f * x, logf(x));
    if (t % 50 == 0) printf("%a %g %d %llx\n", tile[t], wide, (int)(x * 2e8f), __double_as_longlong(wide));
    out[i + 1] = t == 9 ? unset : tile[(t * 33) % 256] + (float)wide;
}
#endif
