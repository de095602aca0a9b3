#include <algorithm>
#include <mutex>
#include <omp.h>
#include <vector>

// In given.cpp.
void near_on_cpu(const float* points, const float* charges, const int* starts, float* near, int box);

constexpr float FOUR_PI = 12.5663706f;

// A complex number is a float2: the real part, and then the imaginary one. This gives sum + a * b.
__device__ float2 add_product(float2 sum, float2 a, float2 b) {
    return make_float2(sum.x + a.x * b.x - a.y * b.y, sum.y + a.x * b.y + a.y * b.x);
}

// size * e^(ik distance), with k = 2 pi.
__device__ float2 wave(float size, float distance) {
    float sine, cosine;
    sincospif(2.0f * distance, &sine, &cosine);
    return make_float2(size * cosine, size * sine);
}

__device__ float2 load_complex(const float* values, int i) { return ((const float2*)values)[i]; }

__device__ void store_complex(float* values, int i, float2 value) { ((float2*)values)[i] = value; }

__device__ float3 load_point(const float* points, int i) {
    return make_float3(points[3 * i], points[3 * i + 1], points[3 * i + 2]);
}

// e^(ikr) / (4 pi r) for the distance between two points, or zero if they are the same.
__device__ float2 green(float3 a, float3 b) {
    float2 result = make_float2(0.0f, 0.0f);
    float dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
    float square = dx * dx + dy * dy + dz * dz;
    if (square > 0.0f) {
        float inverse = rsqrtf(square);
        result = wave(inverse * (1.0f / FOUR_PI), square * inverse);
    }
    return result;
}

// Where a box lies along x, y and z, each from 0 to 3.
__device__ int3 place_of(int box) { return make_int3(box % 4, box / 4 % 4, box / 16); }

constexpr int TILE = 64;

// Launched with blocks of TILE threads. They share the box's points.
__global__ void near_field(const float* points, const float* charges, const int* starts, float* near,
                           int box) {
    __shared__ float3 tile_points[TILE];
    __shared__ float2 tile_charges[TILE];
    int t = threadIdx.x, end = starts[box + 1];
    int3 own = place_of(box);

    for (int batch = starts[box] + blockIdx.x * TILE; batch < end; batch += gridDim.x * TILE) {
        int i = batch + t;
        float3 here = load_point(points, min(i, end - 1));
        float2 sum = make_float2(0.0f, 0.0f);
        for (int z = max(own.z - 1, 0); z <= min(own.z + 1, 3); z++) {
            for (int y = max(own.y - 1, 0); y <= min(own.y + 1, 3); y++) {
                // The boxes of a row follow each other, so their sources are one run.
                int row = 16 * z + 4 * y, last = starts[row + min(own.x + 1, 3) + 1];
                for (int first = starts[row + max(own.x - 1, 0)]; first < last; first += TILE) {
                    int count = min(TILE, last - first);
                    if (t < count) {
                        tile_points[t] = load_point(points, first + t);
                        tile_charges[t] = load_complex(charges, first + t);
                    }
                    __syncthreads(); // The tile is full.
                    if (i < end) {
                        for (int j = 0; j < count; j++) {
                            sum = add_product(sum, tile_charges[j], green(here, tile_points[j]));
                        }
                    }
                    __syncthreads(); // The tile is free.
                }
            }
        }
        if (i < end) store_complex(near, i, sum);
    }
}

// The tables' rows have DIRECTIONS entries. Those past the real directions are zero.
constexpr int DIRECTIONS = 128;

// Point i, measured from the centre of its box.
__device__ float3 from_centre(const float* points, int i, int box) {
    float3 point = load_point(points, i);
    int3 place = place_of(box);
    return make_float3(point.x + 0.75f - 0.5f * place.x, point.y + 0.75f - 0.5f * place.y,
                       point.z + 0.75f - 0.5f * place.z);
}

__device__ float3 load_direction(const float* directions, int d) {
    return make_float3(directions[d], directions[DIRECTIONS + d], directions[2 * DIRECTIONS + d]);
}

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

// The row of `transfers` that takes waves from one box to another. It is zero if they touch.
__device__ int transfer_row(int from, int to) {
    int3 a = place_of(to), b = place_of(from);
    return (a.x - b.x + 3) + 7 * (a.y - b.y + 3) + 49 * (a.z - b.z + 3);
}

// Launched with a block for each box, and a thread for each direction.
__global__ void aggregate(const float* points, const float* charges, const int* starts,
                          const float* directions, float* outgoing) {
    int box = blockIdx.x, d = threadIdx.x;
    float3 s = load_direction(directions, d);
    float2 sum = make_float2(0.0f, 0.0f);
    for (int j = starts[box], end = starts[box + 1]; j < end; j++) {
        float2 phase = wave(1.0f, -dot(s, from_centre(points, j, box)));
        sum = add_product(sum, load_complex(charges, j), phase);
    }
    store_complex(outgoing, box * DIRECTIONS + d, sum);
}

// Launched like aggregate, for the boxes from first_box on.
__global__ void translate(const float* outgoing, const float* transfers, const int* starts,
                          float* incoming, int first_box) {
    int box = first_box + blockIdx.x, d = threadIdx.x;
    if (starts[box] == starts[box + 1]) return;
    float2 sum = make_float2(0.0f, 0.0f);
    for (int from = 0; from < 64; from++) {
        float2 transfer = load_complex(transfers, transfer_row(from, box) * DIRECTIONS + d);
        sum = add_product(sum, transfer, load_complex(outgoing, from * DIRECTIONS + d));
    }
    store_complex(incoming, box * DIRECTIONS + d, sum);
}

// Launched with a thread for each point from `first` up to `end`. `count` directions are real.
__global__ void disaggregate(const float* points, const int* boxes, const float* incoming,
                             const float* directions, float* far, int first, int end, int count) {
    int i = first + blockIdx.x * blockDim.x + threadIdx.x;
    if (i < end) {
        int box = boxes[i];
        float3 offset = from_centre(points, i, box);
        float2 sum = make_float2(0.0f, 0.0f);
        for (int d = 0; d < count; d++) {
            float2 phase = wave(1.0f, dot(load_direction(directions, d), offset));
            sum = add_product(sum, load_complex(incoming, box * DIRECTIONS + d), phase);
        }
        store_complex(far, i, sum);
    }
}

// A device's copy of the problem. Each task waits until its results are on the host.
struct Device {
    int index;
    const int* host_starts;
    cudaStream_t stream;
    std::vector<void*> allocations;
    float *points, *charges, *directions, *transfers, *outgoing, *incoming, *results;
    int *starts, *boxes;

    template <typename T> T* allocate(int count, const T* from = nullptr) {
        T* values;
        cudaMalloc(&values, count * sizeof(T));
        if (from) cudaMemcpyAsync(values, from, count * sizeof(T), cudaMemcpyHostToDevice, stream);
        allocations.push_back(values);
        return values;
    }

    void fetch(float* field, int first, int end) {
        cudaMemcpyAsync(field + 2 * first, results + 2 * first, (end - first) * sizeof(float2),
                        cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
    }

    void near_task(int box, float* near) {
        int first = host_starts[box], end = host_starts[box + 1];
        if (first == end) return;
        cudaSetDevice(index);
        near_field<<<(end - first + TILE - 1) / TILE, TILE, 0, stream>>>(points, charges, starts, results, box);
        fetch(near, first, end);
    }

    // Each device aggregates all the boxes, which saves an exchange.
    void far_task(int first_box, int box_count, int direction_count, float* far) {
        int first = host_starts[first_box], end = host_starts[first_box + box_count];
        if (first == end) return;
        cudaSetDevice(index);
        aggregate<<<64, DIRECTIONS, 0, stream>>>(points, charges, starts, directions, outgoing);
        translate<<<box_count, DIRECTIONS, 0, stream>>>(outgoing, transfers, starts, incoming, first_box);
        disaggregate<<<(end - first + 63) / 64, 64, 0, stream>>>(points, boxes, incoming, directions, results,
                                                                 first, end, direction_count);
        fetch(far, first, end);
    }

    ~Device() {
        cudaSetDevice(index);
        for (void* values : allocations) cudaFree(values);
        cudaStreamDestroy(stream);
    }
};

// Workers 0 and 1 each drive a device. The others are cores.
constexpr int DEVICES = 2, WORKERS = 4;

void solve(const float* points, const float* charges, const int* starts, const int* boxes,
           const float* directions, const float* transfers, float* near, float* far, int n, int order) {
    int present;
    cudaGetDeviceCount(&present);
    Device devices[DEVICES];
    for (int d = 0; d < DEVICES; d++) {
        Device& device = devices[d];
        device.index = d % present;
        device.host_starts = starts;
        cudaSetDevice(device.index);
        cudaStreamCreate(&device.stream);
        device.points = device.allocate(3 * n, points);
        device.charges = device.allocate(2 * n, charges);
        device.starts = device.allocate(65, starts);
        device.boxes = device.allocate(n, boxes);
        device.directions = device.allocate(3 * DIRECTIONS, directions);
        device.transfers = device.allocate(343 * 2 * DIRECTIONS, transfers);
        device.outgoing = device.allocate<float>(64 * 2 * DIRECTIONS);
        device.incoming = device.allocate<float>(64 * 2 * DIRECTIONS);
        device.results = device.allocate<float>(2 * n);
    }
    auto near_task = [&](int worker, int box) {
        if (worker < DEVICES) {
            devices[worker].near_task(box, near);
        } else {
            near_on_cpu(points, charges, starts, near, box);
        }
    };

    // BEGIN SOLUTION: Make what the workers will share.
    // The fuller a box is, the more a device gains on a core.
    auto size = [&](int box) { return starts[box + 1] - starts[box]; };
    std::vector<int> tasks;
    for (int box = 0; box < 64; box++) {
        if (size(box) > 0) tasks.push_back(box);
    }
    std::stable_sort(tasks.begin(), tasks.end(), [&](int a, int b) { return size(a) < size(b); });
    size_t sparse = 0, full = tasks.size();
    std::mutex lock;
    // END SOLUTION

    omp_set_num_threads(WORKERS);
    #pragma omp parallel
    {
        int worker = omp_get_thread_num();
        // The far field is static: each device has one half of the cube.
        if (worker < DEVICES) devices[worker].far_task(32 * worker, 32, (order + 1) * (2 * order + 2), far);

        // BEGIN SOLUTION: Call near_task(worker, box), so that some worker does each box.
        while (true) {
            int box;
            {
                std::lock_guard<std::mutex> guard(lock);
                if (sparse == full) break;
                box = worker < DEVICES ? tasks[--full] : tasks[sparse++];
            }
            near_task(worker, box);
        }
        // END SOLUTION
    }
}
