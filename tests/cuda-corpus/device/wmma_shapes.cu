// Tensor-core products of each element type, on small whole numbers, which every type holds exactly.
#include <cstdio>
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;

template <int M, int N, int K, class Fragment, class In, class Out, class LayoutA, class LayoutB> __global__ void product(int *sum) {
    __shared__ alignas(32) In a[1024], b[1024];
    __shared__ alignas(32) Out d[1024];
    for (int i = threadIdx.x; i < 1024; i += 32) a[i] = In(float(i * 7 % 5)), b[i] = In(float(i * 3 % 4)), d[i] = Out(0.0f);
    __syncthreads();
    fragment<matrix_a, M, N, K, Fragment, LayoutA> left;
    fragment<matrix_b, M, N, K, Fragment, LayoutB> right;
    fragment<accumulator, M, N, K, Out> result;
    fill_fragment(result, Out(1.0f));
    load_matrix_sync(left, a, 32);
    load_matrix_sync(right, b, 32);
    mma_sync(result, left, right, result);
    for (int i = 0; i < result.num_elements; i++) result.x[i] = result.x[i] + result.x[i];
    store_matrix_sync(d, result, 32, M == N ? mem_row_major : mem_col_major);
    __syncthreads();
    for (int i = threadIdx.x; i < 1024; i += 32) atomicAdd(sum, int(float(d[i])) * (i % 13));
}

void show(const char *name, void (*kernel)(int *)) {
    int *sum;
    cudaMallocManaged(&sum, sizeof(int));
    *sum = 0;
    kernel<<<1, 32>>>(sum);
    cudaDeviceSynchronize();
    printf("%s %d\n", name, *sum);
    cudaFree(sum);
}

int main() {
    show("half", product<16, 16, 16, half, half, half, row_major, col_major>);
    show("half, tall", product<32, 8, 16, half, half, float, col_major, row_major>);
    show("bfloat, wide", product<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, row_major, row_major>);
    show("tf32", product<16, 16, 8, precision::tf32, float, float, col_major, col_major>);
    show("bytes", product<16, 16, 16, signed char, signed char, int, row_major, col_major>);
    show("double", product<8, 8, 4, double, double, double, row_major, col_major>);
}
