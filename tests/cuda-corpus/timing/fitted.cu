// The kernels and copies that the cost model was fitted to. An argument says how often to repeat each.
#include "measure.h"

__global__ void nothing() {}
__global__ void saxpy(const float *x, float *y) { y[INDEX] += 2 * x[INDEX]; }
__global__ void strided(const float *x, float *y, int stride, int n) { y[INDEX] = x[INDEX * stride % n]; }
__global__ void chain(float *y, int steps) {
    float v = y[INDEX];
    for (int i = 0; i < steps; i++) v = v * 0.5f + 1;
    y[INDEX] = v;
}
__global__ void serialSum(const float *x, float *y, int n) {
    float sum = 0;
    for (int i = threadIdx.x; i < n; i += blockDim.x) sum += x[i];
    y[threadIdx.x] = sum;
}
__global__ void atomicSum(const float *x, float *y, int bins) { atomicAdd(&y[INDEX * 7 % bins], x[INDEX]); }
__global__ void treeSum(const float *x, float *y) {
    __shared__ float s[256];
    s[threadIdx.x] = x[INDEX];
    for (int half = 128; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
    }
    if (threadIdx.x == 0) y[blockIdx.x] = s[0];
}
__global__ void stencil(const float *x, float *y, int n) {
    int c = INDEX, r = blockIdx.y * blockDim.y + threadIdx.y, i = r * n + c;
    if (r > 0 && c > 0 && r < n - 1 && c < n - 1) y[i] = (x[i - 1] + x[i + 1] + x[i - n] + x[i + n]) / 4;
}
__global__ void transposeNaive(const float *x, float *y, int n) {
    int c = INDEX, r = blockIdx.y * blockDim.y + threadIdx.y;
    y[c * n + r] = x[r * n + c];
}
template <int PAD> __global__ void transposeTiled(const float *x, float *y, int n) {
    __shared__ float tile[32][32 + PAD];
    tile[threadIdx.y][threadIdx.x] = x[(blockIdx.y * 32 + threadIdx.y) * n + INDEX];
    __syncthreads();
    y[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void productNaive(const float *a, float *c, int n) {
    int col = INDEX, row = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * a[k * n + col];
    c[row * n + col] = sum;
}
__global__ void productTiled(const float *a, float *c, int n) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y, col = INDEX, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int t = 0; t < n; t += 16) {
        left[y][x] = a[row * n + t + x];
        right[y][x] = a[(t + y) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

int main(int argc, char **argv) {
    if (argc > 1) repeats = atoi(argv[1]);
    const int most = 1 << 22;
    float *x, *y, *pinned;
    std::vector<float> pageable(most, 1);
    cudaMalloc(&x, most * 4);
    cudaMalloc(&y, most * 4);
    cudaMallocHost(&pinned, most * 4);
    std::fill(pinned, pinned + most, 1);

    for (int n : {1 << 10, 1 << 18, most}) {
        measure("upload-pinned", n, [&] { cudaMemcpyAsync(x, pinned, n * 4, cudaMemcpyHostToDevice); });
        measure("download-pinned", n, [&] { cudaMemcpyAsync(pinned, x, n * 4, cudaMemcpyDeviceToHost); });
        measure("upload-pageable", n, [&] { cudaMemcpy(x, pageable.data(), n * 4, cudaMemcpyHostToDevice); });
        measure("download-pageable", n, [&] { cudaMemcpy(pageable.data(), x, n * 4, cudaMemcpyDeviceToHost); });
        measure("device-copy", n, [&] { cudaMemcpy(y, x, n * 4, cudaMemcpyDeviceToDevice); });
        measure("memset", n, [&] { cudaMemset(y, 0, n * 4); });
    }
    for (int n : {1, 100}) measure("launches", n, [&] { for (int i = 0; i < n; i++) nothing<<<1, 32>>>(); });
    for (int n : {1 << 18, most}) {
        measure("saxpy", n, [&] { saxpy<<<n / 256, 256>>>(x, y); });
        measure("saxpy-small-blocks", n, [&] { saxpy<<<n / 32, 32>>>(x, y); });
        measure("strided", n, [&] { strided<<<n / 256, 256>>>(x, y, 33, most); });
        measure("tree-sum", n, [&] { treeSum<<<n / 256, 256>>>(x, y); });
    }
    for (int n : {1 << 16, 1 << 19}) {
        measure("chain-one-warp", n, [&] { chain<<<1, 32>>>(y, n / 8); });
        measure("chain", n, [&] { chain<<<n / 256, 256>>>(y, 500); });
        measure("one-block-sum", n, [&] { serialSum<<<1, 256>>>(x, y, n); });
        measure("atomic-one-bin", n, [&] { atomicSum<<<n / 256, 256>>>(x, y, 1); });
        measure("atomic-many-bins", n, [&] { atomicSum<<<n / 256, 256>>>(x, y, 1 << 16); });
    }
    for (int n : {1024, 2048}) {
        dim3 grid(n / 32, n / 32), block(32, 32);
        measure("stencil", n, [&] { stencil<<<grid, block>>>(x, y, n); });
        measure("transpose-naive", n, [&] { transposeNaive<<<grid, block>>>(x, y, n); });
        measure("transpose-tiled", n, [&] { transposeTiled<0><<<grid, block>>>(x, y, n); });
        measure("transpose-padded", n, [&] { transposeTiled<1><<<grid, block>>>(x, y, n); });
    }
    for (int n : {256, 512}) {
        dim3 grid(n / 16, n / 16), block(16, 16);
        float *a;
        cudaMalloc(&a, 2 * n * n * 4);
        cudaMemcpy(a, x, n * n * 4, cudaMemcpyDeviceToDevice);
        measure("product-naive", n, [&] { productNaive<<<grid, block>>>(a, a + n * n, n); });
        measure("product-tiled", n, [&] { productTiled<<<grid, block>>>(a, a + n * n, n); });
        cudaFree(a);
    }
    cudaFree(x);
    cudaFree(y);
    cudaFreeHost(pinned);
}
