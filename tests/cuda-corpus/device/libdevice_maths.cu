// libdevice's functions in single and double precision, half and bfloat16. They rest on hardware's
// approximations, so each sum is printed to fewer digits than its type has.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define FUNCTIONS(X) \
    X(sin(x * 1000)) X(cos(x)) X(tan(x)) X(asin(x / 4)) X(atan(x)) X(sinh(x)) X(acosh(x + 1)) X(exp(-x)) X(expm1(x)) X(exp10(x)) \
    X(log(x)) X(log1p(x)) X(log10(x)) X(pow(x, x)) X(cbrt(x)) X(rsqrt(x)) X(erfc(x)) X(erfinv(x / 4)) X(lgamma(x)) X(tgamma(x)) \
    X(normcdf(x)) X(sinpi(x / 8)) X(fmod(x * 100, x + 1)) X(remainder(x * 9, x + 2)) X(round(x * 10)) X(ldexp(x, 5)) X(hypot(x, x + 1))
#define ADD(call) atomicAdd(&sums[row++], double(call));
#define NAME(call) #call,

const char *const NAMES[] = {FUNCTIONS(NAME)};
const int COUNT = sizeof NAMES / sizeof *NAMES;

template <class Real> __global__ void sumAll(double *sums) {
    Real x = Real(threadIdx.x + 1) / 32;
    int row = 0;
    FUNCTIONS(ADD)
}

__global__ void sumNarrow(double *sums) {
    float x = (threadIdx.x + 1) / 32.0f;
    __nv_bfloat16 brain = x;
    atomicAdd(&sums[0], double(float(hexp(half(x)) / hsqrt(half(x)) + hlog(half(x)) * hsin(half(x)))));
    atomicAdd(&sums[1], double(float(brain * brain - brain / __nv_bfloat16(3.0f) + hexp(brain))));
    atomicAdd(&sums[2], double(__expf(x) + __logf(x) + __sinf(x) + __powf(x, 1.5f) + __fdividef(1, x) + __saturatef(x)));
}

int main() {
    double *sums;
    cudaMallocManaged(&sums, 3 * COUNT * sizeof(double));
    for (int i = 0; i < 3 * COUNT; i++) sums[i] = 0;
    sumAll<float><<<1, 96>>>(sums);
    sumAll<double><<<1, 96>>>(sums + COUNT);
    sumNarrow<<<1, 96>>>(sums + 2 * COUNT);
    cudaDeviceSynchronize();
    for (int i = 0; i < COUNT; i++) printf("%-24s %-10.4g %.11g\n", NAMES[i], sums[i], sums[COUNT + i]);
    printf("half %.4g, bfloat16 %.4g, intrinsics %.5g\n", sums[2 * COUNT], sums[2 * COUNT + 1], sums[2 * COUNT + 2]);
    cudaFree(sums);
}
