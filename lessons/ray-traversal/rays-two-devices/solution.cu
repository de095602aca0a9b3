#include <cuda_runtime.h>

#include <algorithm>
#include <vector>

#define FAR 1e30f
#define STACK 32

typedef struct {
    float3 origin;
    float3 direction;
    float3 inverse;  // 1 / direction, or very large where that is 0.
} Ray;

__device__ float3 operator-(float3 a, float3 b) {
    return make_float3(a.x - b.x, a.y - b.y, a.z - b.z);
}

__device__ float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__device__ float3 cross(float3 a, float3 b) {
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

// Vector number i of an array of them.
__device__ float3 load3(int i, const float* from) {
    return make_float3(from[3 * i], from[3 * i + 1], from[3 * i + 2]);
}

__device__ float reciprocal(float x) {
    return x == 0.0f ? 1e20f : 1.0f / x;
}

__device__ Ray load_ray(const float* rays, int pixel) {
    float3 d = load3(2 * pixel + 1, rays);
    Ray ray = {load3(2 * pixel, rays), d, make_float3(reciprocal(d.x), reciprocal(d.y), reciprocal(d.z))};
    return ray;
}

// Where the ray meets this triangle, or FAR if it does not.
__device__ float meet(Ray ray, const float* triangles, int index) {
    float3 a = load3(3 * index, triangles);
    float3 e = load3(3 * index + 1, triangles) - a;
    float3 f = load3(3 * index + 2, triangles) - a;
    float3 s = ray.origin - a;
    float3 p = cross(ray.direction, f);
    float3 q = cross(s, e);
    float determinant = dot(e, p);
    if (determinant == 0.0f) {
        return FAR;
    }
    float scale = 1.0f / determinant;
    float t = dot(f, q) * scale;
    float u = dot(s, p) * scale;
    float v = dot(ray.direction, q) * scale;
    return u >= 0.0f && v >= 0.0f && u + v <= 1.0f && t > 0.0f ? t : FAR;
}

// The ray is inside the box from t = x to t = y. It misses the box if x > y.
__device__ float2 clip(Ray ray, float3 low, float3 high) {
    float3 a = low - ray.origin;
    float3 b = high - ray.origin;
    a = make_float3(a.x * ray.inverse.x, a.y * ray.inverse.y, a.z * ray.inverse.z);
    b = make_float3(b.x * ray.inverse.x, b.y * ray.inverse.y, b.z * ray.inverse.z);
    float enter = fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fminf(a.z, b.z));
    float leave = fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fmaxf(a.z, b.z));
    return make_float2(fmaxf(enter, 0.0f), leave);
}

// Where the ray enters box number i, or FAR if it never does.
__device__ float box_entry(Ray ray, const float* boxes, int i) {
    float2 span = clip(ray, load3(2 * i, boxes), load3(2 * i + 1, boxes));
    return span.x <= span.y ? span.x : FAR;
}

// A device's own copy of the scene.
struct Scene {
    float* triangles;
    float* boxes;
    int* links;
};

// One thread for each of count rays.
__global__ void trace(Scene scene, const float* rays, float* depth, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) {
        return;
    }
    auto [triangles, boxes, links] = scene;
    Ray ray = load_ray(rays, i);
    float nearest = FAR;
    // Nodes that are yet to be visited, and where the ray enters each.
    int nodes[STACK];
    float entries[STACK];
    nodes[0] = 0;
    entries[0] = box_entry(ray, boxes, 0);
    int size = 1;
    while (size > 0) {
        size--;
        // A box that is missed has the entry FAR, so this drops those too.
        if (entries[size] >= nearest) {
            continue;
        }
        int first = links[2 * nodes[size]];
        int count = links[2 * nodes[size] + 1];
        if (count > 0) {
            for (int index = first; index < first + count; index++) {
                nearest = fminf(nearest, meet(ray, triangles, index));
            }
        } else {
            float a = box_entry(ray, boxes, first);
            float b = box_entry(ray, boxes, first + 1);
            int nearer = a <= b ? 0 : 1;
            nodes[size] = first + 1 - nearer;
            entries[size] = fmaxf(a, b);
            nodes[size + 1] = first + nearer;
            entries[size + 1] = fminf(a, b);
            size += 2;
        }
    }
    depth[i] = nearest < FAR ? nearest : 0.0f;
}

// Makes a copy on the current device.
template <typename T>
T* upload(const T* from, size_t count) {
    T* copy;
    cudaMalloc(&copy, count * sizeof(T));
    cudaMemcpy(copy, from, count * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

// What one device works on.
struct Part {
    Scene scene;
    int rows;
    float* rays;
    float* depth;
};

void solve(const float* rays, const float* triangles, const float* boxes, const int* links, float* depth,
           int width, int height, int cells) {
    // The scene has this many triangles, and room for as many nodes.
    int size = cells * (2 * cells + 1);
    int devices;
    cudaGetDeviceCount(&devices);
    devices = std::min(devices, height);
    std::vector<Part> parts(devices);

    // BEGIN SOLUTION: Give each device the scene and its rows, trace on all at once, and gather the depths.
    // Device d has the rows d, d + devices, and so on. A 2D copy takes them from the picture, and packs them.
    size_t ray_row = 6 * width * sizeof(float), depth_row = width * sizeof(float);
    for (int d = 0; d < devices; d++) {
        Part& part = parts[d];
        cudaSetDevice(d);
        part.scene = {upload(triangles, 9 * size), upload(boxes, 6 * size), upload(links, 2 * size)};
        part.rows = (height - d + devices - 1) / devices;
        cudaMalloc(&part.rays, part.rows * ray_row);
        cudaMalloc(&part.depth, part.rows * depth_row);
        cudaMemcpy2D(part.rays, ray_row, rays + 6 * width * d, devices * ray_row, ray_row, part.rows,
                     cudaMemcpyHostToDevice);
        int count = part.rows * width;
        trace<<<(count + 63) / 64, 64>>>(part.scene, part.rays, part.depth, count);
    }
    // A download waits for its device, so none may come before the last launch.
    for (int d = 0; d < devices; d++) {
        cudaSetDevice(d);
        cudaMemcpy2D(depth + width * d, devices * depth_row, parts[d].depth, depth_row, depth_row, parts[d].rows,
                     cudaMemcpyDeviceToHost);
    }
    // END SOLUTION

    for (const Part& part : parts) {
        cudaFree(part.scene.triangles);
        cudaFree(part.scene.boxes);
        cudaFree(part.scene.links);
        cudaFree(part.rays);
        cudaFree(part.depth);
    }
}
