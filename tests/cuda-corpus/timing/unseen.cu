// Kernels that the cost model was not fitted to. An argument says how often to repeat each.
#include "measure.h"

__constant__ float taps[9] = {1, 2, 3, 4, 5, 4, 3, 2, 1};

__global__ void number(float *x) { x[INDEX] = INDEX * 2654435761u % 1000 / 1000.0f; }
__global__ void convolve(const float *x, float *y, int n) {
    float sum = 0;
    for (int k = 0; k < 9; k++) sum += taps[k] * x[min(INDEX + k, n - 1)];
    y[INDEX] = sum;
}
__global__ void scale4(const float4 *x, float4 *y) {
    float4 v = x[INDEX];
    y[INDEX] = make_float4(2 * v.x, 2 * v.y, 2 * v.z, 2 * v.w);
}
__global__ void histogram(const float *x, int *bins) {
    __shared__ int own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[int(x[INDEX] * 256)], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
__global__ void shuffleSum(const float *x, float *y, int n) {
    float sum = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) sum += x[i];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x % 32 == 0) y[INDEX / 32] = sum;
}
__global__ void scan(const float *x, float *y) {
    __shared__ float s[2][256];
    int t = threadIdx.x, now = 0;
    s[0][t] = x[INDEX];
    for (int step = 1; step < 256; step *= 2, now ^= 1) {
        __syncthreads();
        s[now ^ 1][t] = s[now][t] + (t >= step ? s[now][t - step] : 0);
    }
    y[INDEX] = s[now][t];
}
__global__ void mandelbrot(float *y, int side) {
    float re = INDEX % side * 3.0f / side - 2, im = INDEX / side * 3.0f / side - 1.5f, a = 0, b = 0;
    int steps = 0;
    for (; steps < 200 && a * a + b * b < 4; steps++) {
        float next = a * a - b * b + re;
        b = 2 * a * b + im, a = next;
    }
    y[INDEX] = steps;
}
__global__ void pull(const float *x, float *y, int n) {
    float force = 0;
    for (int j = 0; j < n; j++) {
        float d = x[j] - x[INDEX];
        force += d * rsqrtf(d * d + 0.01f);
    }
    y[INDEX] = force;
}
__global__ void rowSums(const float *x, float *y, int n) {
    float sum = 0;
    for (int k = 0; k < n; k++) sum += x[INDEX * n + k];
    y[INDEX] = sum;
}
__global__ void waves(const float *x, float *y) { y[INDEX] = sinf(x[INDEX]) * expf(x[INDEX]) / (1 + x[INDEX]); }

int main(int argc, char **argv) {
    if (argc > 1) repeats = atoi(argv[1]);
    const int n = 1 << 21, part = n / 4;
    float *x, *y, *pinned;
    int *bins;
    cudaStream_t streams[4];
    for (cudaStream_t &stream : streams) cudaStreamCreate(&stream);
    cudaMalloc(&x, n * 4);
    cudaMalloc(&y, n * 4);
    cudaMalloc(&bins, 256 * 4);
    cudaMallocHost(&pinned, n * 4);
    std::fill(pinned, pinned + n, 1);
    cudaMemset(bins, 0, 256 * 4);
    number<<<n / 256, 256>>>(x);
    cudaDeviceSynchronize();

    measure("convolve", n, [&] { convolve<<<n / 256, 256>>>(x, y, n); });
    measure("scale-float4", n, [&] { scale4<<<n / 1024, 256>>>((float4 *)x, (float4 *)y); });
    measure("histogram", n, [&] { histogram<<<n / 256, 256>>>(x, bins); });
    measure("shuffle-sum", n, [&] { shuffleSum<<<128, 256>>>(x, y, n); });
    measure("scan", n, [&] { scan<<<n / 256, 256>>>(x, y); });
    measure("mandelbrot", 1024, [&] { mandelbrot<<<4096, 256>>>(y, 1024); });
    measure("all-pairs", 4096, [&] { pull<<<4096 / 128, 128>>>(x, y, 4096); });
    measure("row-sums", 1024, [&] { rowSums<<<4, 256>>>(x, y, 1024); });
    measure("sine-and-exponential", n, [&] { waves<<<n / 256, 256>>>(x, y); });
    for (int count : {1, 4}) {
        measure("pipeline", count, [&] {
            for (int i = 0; i < 4; i++) {
                cudaStream_t stream = streams[i % count];
                cudaMemcpyAsync(x + i * part, pinned + i * part, part * 4, cudaMemcpyHostToDevice, stream);
                waves<<<part / 256, 256, 0, stream>>>(x + i * part, y + i * part);
                cudaMemcpyAsync(pinned + i * part, y + i * part, part * 4, cudaMemcpyDeviceToHost, stream);
            }
        });
    }
    for (void *p : {(void *)x, (void *)y, (void *)bins}) cudaFree(p);
    cudaFreeHost(pinned);
}
