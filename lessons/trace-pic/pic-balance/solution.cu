#include <algorithm>

constexpr int PARTS = 4;
// Units of charge for each particle.
constexpr int SCALE = 65536;
// So few threads stand for a full device: a kernel's time then follows its number of particles.
constexpr int THREADS = 64;

int device_of(int part) {
    int devices;
    cudaGetDeviceCount(&devices);
    return part % devices;
}

constexpr int CELLS = 32;
constexpr float LENGTH = 10.2603986f;
constexpr float DT = 0.2f;

// A particle lies between two nodes. The right one's share is `share`, and the left one has the rest.
struct Place {
    int left, right;
    float share;
};

__device__ Place locate(float x) {
    float cells = x * (CELLS / LENGTH), whole = floorf(cells);
    Place place = {(int)whole & (CELLS - 1), ((int)whole + 1) & (CELLS - 1), cells - whole};
    return place;
}

// Part p gets the particles from first[p] up to first[p + 1]. They are sorted by x.
void partition(const float* x, int n, int first[PARTS + 1]) {
    // Every device has the whole grid, so any of them can take any particle. Only the counts matter.
    double before[PARTS + 1] = {0.0};
    for (int p = 0; p < PARTS; p++) {
        int rate;
        cudaDeviceGetAttribute(&rate, cudaDevAttrClockRate, device_of(p));
        before[p + 1] = before[p] + rate;
    }
    for (int p = 0; p <= PARTS; p++) first[p] = (int)(n * before[p] / before[PARTS]);
}

// `charge` starts as zeros.
__global__ void deposit(const float* x, int* charge, int n, int scale) {
    __shared__ int own[CELLS];
    int t = threadIdx.x;
    if (t < CELLS) own[t] = 0;
    __syncthreads(); // The grid is clear.

    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        Place place = locate(x[i]);
        int right = (int)rintf(place.share * scale);
        atomicAdd(&own[place.left], scale - right);
        atomicAdd(&own[place.right], right);
    }
    __syncthreads(); // The grid is complete.

    if (t < CELLS && own[t] != 0) atomicAdd(&charge[t], own[t]);
}

// Launched with one block of CELLS threads. `unit` is the density that one unit of charge makes.
__global__ void solve_field(const int* charge, float* density, float* field, float unit) {
    __shared__ float rises[CELLS];
    int node = threadIdx.x;
    density[node] = unit * charge[node];
    rises[node] = (1.0f - density[node]) * (LENGTH / CELLS);
    __syncthreads();

    // The field on the face after a node is the sum of the rises so far. The grid is so small
    // that each thread can scan it all.
    float face = 0.0f, mean = 0.0f, after = 0.0f;
    for (int j = 0; j < CELLS; j++) {
        face += rises[j];
        mean += face / CELLS;
        if (j == node) after = face;
    }
    field[node] = after - 0.5f * rises[node] - mean;
}

__global__ void push(const float* field, float* x, float* v, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float here = x[i];
        Place place = locate(here);
        float felt = (1.0f - place.share) * field[place.left] + place.share * field[place.right];
        float speed = v[i] - DT * felt;
        here += DT * speed;
        v[i] = speed;
        x[i] = here - LENGTH * floorf(here / LENGTH);
    }
}

struct Part {
    int device, count;
    cudaStream_t stream;
    float *x, *v, *density, *field;
    int *charge, *host_charge;
};

void solve(float* x, float* v, float* density, int n, int steps) {
    int first[PARTS + 1];
    partition(x, n, first);

    constexpr size_t GRID_BYTES = CELLS * sizeof(float);
    Part parts[PARTS];
    for (int p = 0; p < PARTS; p++) {
        Part& part = parts[p];
        part.device = device_of(p);
        part.count = first[p + 1] - first[p];
        size_t bytes = part.count * sizeof(float);
        cudaSetDevice(part.device);
        cudaStreamCreate(&part.stream);
        for (float** values : {&part.x, &part.v}) cudaMalloc(values, bytes);
        for (float** values : {&part.density, &part.field}) cudaMalloc(values, GRID_BYTES);
        cudaMalloc(&part.charge, GRID_BYTES);
        cudaMallocHost(&part.host_charge, GRID_BYTES);
        cudaMemcpyAsync(part.x, x + first[p], bytes, cudaMemcpyHostToDevice, part.stream);
        cudaMemcpyAsync(part.v, v + first[p], bytes, cudaMemcpyHostToDevice, part.stream);
    }

    for (int step = 0; step < steps; step++) {
        for (Part& part : parts) {
            cudaSetDevice(part.device);
            cudaMemsetAsync(part.charge, 0, GRID_BYTES, part.stream);
            deposit<<<1, THREADS, 0, part.stream>>>(part.x, part.charge, part.count, SCALE);
            cudaMemcpyAsync(part.host_charge, part.charge, GRID_BYTES, cudaMemcpyDeviceToHost, part.stream);
        }
        // The field needs every device's charge, so here they all wait for the slowest.
        int total[CELLS] = {0};
        for (Part& part : parts) {
            cudaStreamSynchronize(part.stream);
            for (int node = 0; node < CELLS; node++) total[node] += part.host_charge[node];
        }
        for (Part& part : parts) {
            cudaSetDevice(part.device);
            std::copy_n(total, CELLS, part.host_charge);
            cudaMemcpyAsync(part.charge, part.host_charge, GRID_BYTES, cudaMemcpyHostToDevice, part.stream);
            solve_field<<<1, CELLS, 0, part.stream>>>(part.charge, part.density, part.field,
                                                      (float)CELLS / n / SCALE);
            push<<<1, THREADS, 0, part.stream>>>(part.field, part.x, part.v, part.count);
        }
    }

    for (int p = 0; p < PARTS; p++) {
        Part& part = parts[p];
        size_t bytes = part.count * sizeof(float);
        cudaSetDevice(part.device);
        cudaMemcpyAsync(x + first[p], part.x, bytes, cudaMemcpyDeviceToHost, part.stream);
        cudaMemcpyAsync(v + first[p], part.v, bytes, cudaMemcpyDeviceToHost, part.stream);
        cudaMemcpyAsync(density, part.density, GRID_BYTES, cudaMemcpyDeviceToHost, part.stream);
        cudaStreamSynchronize(part.stream);
        for (float* values : {part.x, part.v, part.density, part.field}) cudaFree(values);
        cudaFree(part.charge);
        cudaFreeHost(part.host_charge);
        cudaStreamDestroy(part.stream);
    }
}
