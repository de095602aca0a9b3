// nvcc: -Xcompiler -fopenmp
// The default stream's ordering, host functions, polling, host threads, graphs, and when printf comes out.
#include <omp.h>
#include <thread>
#include "show.h"

__global__ void add(int *v, int amount) { v[threadIdx.x] = v[threadIdx.x] * 3 + amount; }
__global__ void say(int n) { printf("kernel %d\n", n); }
__global__ void slow(float *v) {
    for (int i = 0; i < 50000; i++) *v = *v * 0.5f + 1;
}

void total(void *values) { ((int *)values)[32] = hashOf((int *)values, 32); }
void told(cudaStream_t, cudaError_t status, void *seen) { *(int *)seen = 100 + status; }

int main() {
    int *d, *h, seen = 0;
    cudaMalloc(&d, 4 * 32 * 4);
    cudaMallocHost(&h, 4 * 32 * 4);
    cudaStream_t streams[4];
    for (cudaStream_t &s : streams) cudaStreamCreate(&s);

    cudaMemsetAsync(d, 0, 4 * 32 * 4);
    add<<<1, 32, 0, streams[0]>>>(d, 1);
    add<<<1, 32>>>(d, 2);
    add<<<1, 32, 0, streams[1]>>>(d, 3);
    cudaMemcpyAsync(h, d, 32 * 4, cudaMemcpyDeviceToHost, streams[1]);
    SHOW(cudaLaunchHostFunc(streams[1], total, h));
    SHOW(cudaStreamAddCallback(streams[1], told, &seen, 0));
    cudaStreamSynchronize(streams[1]);
    printf("ordered %d total %d callback %d\n", h[0], h[32], seen);

    cudaEvent_t start, stop;
    float ms = 0;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    slow<<<1, 1>>>((float *)d + 127);
    cudaEventRecord(start);
    slow<<<1, 1>>>((float *)d + 127);
    cudaEventRecord(stop);
    cudaError_t early = cudaEventElapsedTime(&ms, start, stop), busy = cudaStreamQuery(0);
    printf("%s %s", cudaGetErrorName(early), cudaGetErrorName(busy));
    printf(" last %s\n", cudaGetErrorName(cudaGetLastError()));
    while (cudaEventQuery(stop) == cudaErrorNotReady) {}
    SHOW(cudaEventElapsedTime(&ms, start, stop));
    printf("plausible %d\n", ms > 0.02f && ms < 20);

    cudaMemset(d, 0, 4 * 32 * 4);
#pragma omp parallel num_threads(4)
    {
        int t = omp_get_thread_num();
        add<<<1, 32, 0, streams[t]>>>(d + 32 * t, t);
        cudaMemcpyAsync(h + 32 * t, d + 32 * t, 32 * 4, cudaMemcpyDeviceToHost, streams[t]);
        cudaStreamSynchronize(streams[t]);
        h[32 * t] += 10;
    }
    std::thread([&] {
        add<<<1, 32, 0, cudaStreamPerThread>>>(d, 5);
        cudaStreamSynchronize(cudaStreamPerThread);
        cudaSetDevice(99);
    }).join();
    printf("threads %u, this thread's error %s\n", hashOf(h, 128), cudaGetErrorName(cudaGetLastError()));

    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStreamCaptureStatus status;
    SHOW(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal));
    add<<<1, 32, 0, streams[0]>>>(d, 1);
    cudaEventRecord(start, streams[0]);
    cudaStreamWaitEvent(streams[1], start);
    add<<<1, 32, 0, streams[1]>>>(d, 2);
    cudaEventRecord(stop, streams[1]);
    cudaStreamWaitEvent(streams[0], stop);
    cudaMemcpyAsync(h, d, 32 * 4, cudaMemcpyDeviceToHost, streams[0]);
    cudaStreamIsCapturing(streams[0], &status);
    SHOW(cudaStreamEndCapture(streams[0], &graph));
    SHOW(cudaGraphInstantiate(&runnable, graph));
    for (int i = 0; i < 3; i++) cudaGraphLaunch(runnable, streams[2]);
    cudaStreamSynchronize(streams[2]);
    printf("graph %d capturing %d\n", h[0], status);
    SHOW(cudaGraphExecDestroy(runnable));
    SHOW(cudaGraphDestroy(graph));

    int least, greatest, priority;
    unsigned flags;
    cudaStream_t urgent;
    cudaDeviceGetStreamPriorityRange(&least, &greatest);
    cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1);
    cudaStreamGetPriority(urgent, &priority);
    cudaStreamGetFlags(urgent, &flags);
    printf("priority %d of %d to %d, flags %u\n", priority, least, greatest, flags);

    say<<<1, 1>>>(1);
    printf("before the device wait\n");
    cudaDeviceSynchronize();
    say<<<1, 1>>>(2);
    printf("before the copy\n");
    cudaMemcpy(&seen, d, 4, cudaMemcpyDeviceToHost);
    cudaFreeHost(h);
    say<<<1, 1>>>(3);
    printf("before the free\n");
    cudaFree(d);
    printf("the end\n");
}
