// What each misuse of the runtime returns, and how a kernel's fault sticks.
#include "show.h"

__device__ int table[4];
int notASymbol;

__global__ void store(int *p) { *p = 1; }
__global__ void __launch_bounds__(64) bounded() {}
void notAKernel() {}

int main() {
    int *d, *pinned, *other, host[16] = {}, value;
    float ms;
    size_t size;
    cudaMalloc(&d, sizeof host);
    cudaMemset(d, 0, sizeof host);
    cudaMallocHost(&pinned, sizeof host);

    SHOW(cudaMalloc(&other, size_t(1) << 45));
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMalloc(&other, 0));
    printf("empty is null %d\n", other == nullptr);
    SHOW(cudaMallocManaged(&other, 0));
    SHOW(cudaMallocHost(&other, 0));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(host));
    SHOW(cudaFree(d + 1));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(host));
    SHOW(cudaFreeHost(nullptr));
    cudaMalloc(&other, 64);
    SHOW(cudaFree(other));
    SHOW(cudaFree(other));

    SHOW(cudaMemcpy(d, host, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, host, 4, (cudaMemcpyKind)9));
    SHOW(cudaMemcpy(d + 1, host, sizeof host, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(host, d, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, host, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(d, host, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(d, d + 4, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, d + 4, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, d, 4, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(pinned, d, 4, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(pinned, d, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(d, pinned, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, host + 4, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(host, d, 4, cudaMemcpyDefault));
    SHOW(cudaMemcpy2D(d, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(d, 32, host, 16, 16, 3, cudaMemcpyHostToDevice));
    SHOW(cudaMemset(d, 0, 65));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(pinned, 0, 4));
    SHOW(cudaMemset2D(d, 8, 0, 16, 2));
    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol(table, host, 8, 12));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(notASymbol, host, 4));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    SHOW(cudaGetSymbolSize(&size, notASymbol));
    SHOW(cudaHostGetDevicePointer(&other, host, 0));
    SHOW(cudaHostUnregister(host));
    SHOW(cudaMemAdvise(d, 4, cudaMemAdviseSetReadMostly, cudaMemLocation{cudaMemLocationTypeDevice, 0}));

    SHOW(cudaSetDevice(99));
    SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, -1));
    SHOW(cudaDeviceGetAttribute(&value, (cudaDeviceAttr)9999, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaStreamDestroy(0));

    cudaEvent_t a, b, untimed;
    cudaEventCreate(&a);
    cudaEventCreate(&b);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaEventQuery(a));
    SHOW(cudaEventSynchronize(a));
    SHOW(cudaEventElapsedTime(&ms, a, b));
    SHOW(cudaEventRecord(nullptr));
    cudaEventRecord(a);
    cudaEventRecord(untimed);
    cudaDeviceSynchronize();
    SHOW(cudaEventElapsedTime(&ms, a, untimed));

    SHOW((store<<<0, 1>>>(d), cudaGetLastError()));
    SHOW((store<<<1, 0>>>(d), cudaGetLastError()));
    SHOW((store<<<dim3(1, 65536), 1>>>(d), cudaGetLastError()));
    SHOW((store<<<1, dim3(1, 1, 65)>>>(d), cudaGetLastError()));
    SHOW((bounded<<<1, 128>>>(), cudaGetLastError()));
    SHOW(cudaLaunchKernel((void *)notAKernel, 1, 1, nullptr, 0, 0));
    SHOW(cudaLaunchCooperativeKernel((void *)bounded, 100000, 64, nullptr, 0, 0));
    SHOW(cudaFuncSetAttribute(store, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    cudaSetDevice(99);
    cudaDeviceSynchronize();
    printf("a later success keeps %s\n", cudaGetErrorName(cudaGetLastError()));

    store<<<1, 1>>>(nullptr);
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaPeekAtLastError());
    SHOW(cudaMalloc(&other, 4));
    SHOW(cudaMemcpy(host, d, 4, cudaMemcpyDeviceToHost));
    SHOW(cudaGetDeviceCount(&value));
    SHOW(cudaGetDevice(&value));
    SHOW((store<<<1, 1>>>(d), cudaGetLastError()));
    SHOW(cudaFree(d));
    printf("%s\n%s\n", cudaGetErrorString(cudaErrorIllegalAddress), cudaGetErrorString((cudaError_t)12345));
}
