// Texture objects of every shape, address mode and read mode, and surfaces.
#include <cstring>
#include "show.h"

const int N = 256;

__device__ float spread(int i, float low, float high) { return low + (high - low) * ((i * 37) % N) / N; }

__global__ void fetch(cudaTextureObject_t t, float *out) { out[threadIdx.x] = tex1Dfetch<int>(t, threadIdx.x - 3); }
__global__ void line(cudaTextureObject_t t, float *out, float size) {
    out[threadIdx.x] = tex1D<float>(t, spread(threadIdx.x, -1.3f, 2.4f) * size);
}
__global__ void plane(cudaTextureObject_t t, float *out) {
    out[threadIdx.x] = tex2D<float>(t, spread(threadIdx.x, -1, 9.3f), spread(threadIdx.x * 5, -1, 4.7f));
}
__global__ void colours(cudaTextureObject_t t, float *out) {
    float4 c = tex2D<float4>(t, threadIdx.x % 8, threadIdx.x / 64);
    out[threadIdx.x] = threadIdx.x & 8 ? c.x : threadIdx.x & 16 ? c.z : c.w;
}
__global__ void volume(cudaTextureObject_t t, float *out) {
    int i = threadIdx.x;
    out[i] = tex3D<float>(t, i % 8 + 0.75f, i / 8 % 4, i / 32 * 0.5f);
}
__global__ void layers(cudaTextureObject_t t, float *out) {
    int i = threadIdx.x;
    out[i] = tex2DLayered<float>(t, i % 8 + 0.75f, i / 8 % 4, i / 64);
}
__global__ void paint(cudaSurfaceObject_t s) {
    surf2Dwrite(surf2Dread<float>(s, threadIdx.x * 4, threadIdx.y) + threadIdx.y, s, threadIdx.x * 4, threadIdx.y);
}
__global__ void edges(cudaSurfaceObject_t s, float *out) {
    int x = ((int)threadIdx.x % 16 - 4) * 4, y = threadIdx.x / 32;
    out[threadIdx.x] = surf2Dread<float>(s, x, y, cudaBoundaryModeClamp) + surf2Dread<float>(s, x, y, cudaBoundaryModeZero);
}

float *out;

template <class Launch> void sample(const char *name, cudaResourceDesc resource, cudaTextureDesc how, Launch launch) {
    cudaTextureObject_t texture;
    cudaError_t made = cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    if (made == cudaSuccess) launch(texture);
    cudaDeviceSynchronize();
    printf("%s: %s %u\n", name, cudaGetErrorName(made), made ? 0 : hashOf((unsigned *)out, N));
    if (made == cudaSuccess) cudaDestroyTextureObject(texture);
}

cudaResourceDesc over(cudaArray_t array) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = array;
    return resource;
}

int main() {
    float values[96];
    for (int i = 0; i < 96; i++) values[i] = i * i * 7 % 61;
    cudaMallocManaged(&out, N * 4);
    cudaChannelFormatDesc real = cudaCreateChannelDesc<float>();
    cudaTextureDesc how = {};

    int *numbers;
    cudaMallocManaged(&numbers, 200 * 4);
    for (int i = 0; i < 200; i++) numbers[i] = 50 - i;
    cudaResourceDesc linear = {};
    linear.resType = cudaResourceTypeLinear;
    linear.res.linear = {numbers, cudaCreateChannelDesc<int>(), 200 * 4};
    sample("linear memory", linear, how, [](auto t) { fetch<<<1, N>>>(t, out); });

    cudaArray_t row, image, bytes, block, stack;
    cudaMallocArray(&row, &real, 8);
    SHOW(cudaMemcpy2DToArray(row, 0, 0, values, 32, 32, 1, cudaMemcpyHostToDevice));
    for (int mode = 0; mode < 16; mode++) {
        char name[64];
        how.addressMode[0] = cudaTextureAddressMode(mode % 4);
        how.filterMode = cudaTextureFilterMode(mode / 4 % 2);
        how.normalizedCoords = mode / 8;
        sprintf(name, "address %d filter %d normalised %d", mode % 4, mode / 4 % 2, mode / 8);
        sample(name, over(row), how, [&](auto t) { line<<<1, N>>>(t, out, mode / 8 ? 1 : 8); });
    }

    how = {};
    how.addressMode[0] = how.addressMode[1] = how.addressMode[2] = cudaAddressModeClamp;
    how.filterMode = cudaFilterModeLinear;
    cudaResourceDesc pitched = {};
    pitched.resType = cudaResourceTypePitch2D;
    auto &rows = pitched.res.pitch2D;
    rows = {nullptr, real, 8, 4, 0};
    cudaMallocPitch(&rows.devPtr, &rows.pitchInBytes, 32, 4);
    cudaMemcpy2D(rows.devPtr, rows.pitchInBytes, values, 32, 32, 4, cudaMemcpyHostToDevice);
    sample("pitched", pitched, how, [](auto t) { plane<<<1, N>>>(t, out); });

    for (cudaArray_t *array : {&block, &stack}) {
        cudaMemcpy3DParms copy = {};
        copy.extent = make_cudaExtent(8, 4, 3);
        SHOW(cudaMalloc3DArray(array, &real, copy.extent, array == &stack ? cudaArrayLayered : 0));
        copy.srcPtr = make_cudaPitchedPtr(values, 32, 8, 4);
        copy.dstArray = *array;
        copy.kind = cudaMemcpyHostToDevice;
        SHOW(cudaMemcpy3D(&copy));
    }
    sample("volume", over(block), how, [](auto t) { volume<<<1, N>>>(t, out); });
    sample("layers", over(stack), how, [](auto t) { layers<<<1, N>>>(t, out); });

    unsigned char pixels[128];
    for (int i = 0; i < 128; i++) pixels[i] = i * 59;
    cudaChannelFormatDesc rgba = cudaCreateChannelDesc<uchar4>();
    cudaMallocArray(&bytes, &rgba, 8, 4);
    cudaMemcpy2DToArray(bytes, 0, 0, pixels, 32, 32, 4, cudaMemcpyHostToDevice);
    sample("filtered integers", over(bytes), how, [](auto) {});
    how.filterMode = cudaFilterModePoint;
    how.readMode = cudaReadModeNormalizedFloat;
    sample("colours", over(bytes), how, [](auto t) { colours<<<1, N>>>(t, out); });

    cudaMallocArray(&image, &real, 8, 4, cudaArraySurfaceLoadStore);
    cudaMemcpy2DToArray(image, 0, 0, values, 32, 32, 4, cudaMemcpyHostToDevice);
    cudaSurfaceObject_t surface;
    cudaResourceDesc resource = over(image);
    SHOW(cudaCreateSurfaceObject(&surface, &resource));
    paint<<<1, dim3(8, 4)>>>(surface);
    edges<<<1, N>>>(surface, out);
    SHOW(cudaMemcpy2DFromArray(values, 16, image, 8, 1, 16, 3, cudaMemcpyDeviceToHost));
    printf("surface %u edges %u\n", hashOf(values, 12), hashOf(out, N));
    SHOW(cudaDestroySurfaceObject(surface));

    for (cudaArray_t array : {row, image, bytes, block, stack}) cudaFreeArray(array);
    for (void *p : {(void *)out, (void *)numbers, rows.devPtr}) cudaFree(p);
}
