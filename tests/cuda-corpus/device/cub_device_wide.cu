// CUB's device-wide algorithms, whose blocks look back at one another's results.
#include <cstdio>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <vector>

const int N = 20011;

struct IsOdd {
    __device__ bool operator()(int value) const { return value % 2 != 0; }
};

template <class Algorithm> void show(const char *name, const int *out, int count, Algorithm algorithm) {
    void *scratch = nullptr;
    size_t bytes = 0;
    algorithm(scratch, bytes);
    cudaMalloc(&scratch, bytes);
    algorithm(scratch, bytes);
    std::vector<int> result(count);
    cudaMemcpy(result.data(), out, count * sizeof(int), cudaMemcpyDeviceToHost);
    unsigned sum = 0;
    for (int value : result) sum = sum * 31 + value;
    printf("%s %u\n", name, sum);
    cudaFree(scratch);
}

int main() {
    std::vector<int> values(N);
    for (int i = 0; i < N; i++) values[i] = i * 7919 % 1009;
    int *in, *out, *count;
    cudaMalloc(&in, N * sizeof(int)), cudaMalloc(&out, N * sizeof(int)), cudaMalloc(&count, sizeof(int));
    cudaMemcpy(in, values.data(), N * sizeof(int), cudaMemcpyHostToDevice);
    show("scan", out, N, [&](void *scratch, size_t &bytes) { cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, N); });
    show("sort", out, N, [&](void *scratch, size_t &bytes) { cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, N); });
    show("select", out, 9000, [&](void *scratch, size_t &bytes) { cub::DeviceSelect::If(scratch, bytes, in, out, count, N, IsOdd()); });
    show("histogram", out, 16, [&](void *scratch, size_t &bytes) { cub::DeviceHistogram::HistogramEven(scratch, bytes, in, out, 17, 0, 1024, N); });
    cudaFree(in), cudaFree(out), cudaFree(count);
}
