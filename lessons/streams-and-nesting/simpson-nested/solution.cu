// nvcc: -rdc=true
#include <cuda_runtime.h>

#define EPSILON 0.01f
// The first node of the deepest level, and the number of nodes there.
#define FINEST 256

// A peak is a centre in x and a floor in y.
__device__ float height(float2 peak, float x) {
    return 1.0f / (peak.y + (x - peak.x) * (x - peak.x));
}

__device__ float simpson(float2 peak, float from, float to) {
    return (to - from) / 6.0f * (height(peak, from) + 4.0f * height(peak, 0.5f * (from + to)) + height(peak, to));
}

// Node 1 is [0, 1], and the halves of node k are the nodes 2k and 2k + 1. Returns the ends in x and y.
__device__ float2 interval_of(int node) {
    int nodes_in_level = 1 << (31 - __clz(node));
    float width = 1.0f / nodes_in_level;
    return make_float2((node - nodes_in_level) * width, (node - nodes_in_level + 1) * width);
}

// Gives the area of a node's two halves, and tells whether that is good enough.
__device__ bool is_leaf(float2 peak, int node, float* area) {
    float2 ends = interval_of(node);
    float middle = 0.5f * (ends.x + ends.y);
    *area = simpson(peak, ends.x, middle) + simpson(peak, middle, ends.y);
    return fabsf(*area - simpson(peak, ends.x, ends.y)) <= 15.0f * EPSILON * (ends.y - ends.x) || node >= FINEST;
}

__global__ void refine_halves(float2 peak, int parent, float* slots);

// slots are the curve's FINEST slots.
__device__ void visit(float2 peak, int node, float* slots) {
    // BEGIN SOLUTION: Store a leaf's area in the slot at which it starts, or launch a child for the two halves.
    float area;
    if (is_leaf(peak, node, &area)) {
        slots[(int)(interval_of(node).x * FINEST)] = area;
    } else {
        // The child needs nothing from its siblings, so it need not queue behind them.
        refine_halves<<<1, 2, 0, cudaStreamFireAndForget>>>(peak, node, slots);
    }
    // END SOLUTION
}

// Launched from the device, as one block of two threads.
__global__ void refine_halves(float2 peak, int parent, float* slots) {
    // BEGIN SOLUTION: Visit this thread's half.
    visit(peak, 2 * parent + threadIdx.x, slots);
    // END SOLUTION
}

// One thread for each curve.
__global__ void refine_roots(const float2* peaks, float* pieces, int curves) {
    int curve = blockIdx.x * blockDim.x + threadIdx.x;
    if (curve < curves) {
        visit(peaks[curve], 1, pieces + curve * FINEST);
    }
}

void solve(const float* peaks, float* pieces, int curves) {
    size_t piece_bytes = curves * FINEST * sizeof(float);
    float2* device_peaks;
    float* device_pieces;
    cudaMalloc(&device_peaks, curves * sizeof(float2));
    cudaMalloc(&device_pieces, piece_bytes);
    cudaMemcpy(device_peaks, peaks, curves * sizeof(float2), cudaMemcpyHostToDevice);

    // BEGIN SOLUTION: Clear the slots, launch once, and bring them back.
    cudaMemset(device_pieces, 0, piece_bytes);
    refine_roots<<<(curves + 31) / 32, 32>>>(device_peaks, device_pieces, curves);
    // A kernel is not over until all its descendants are, so this waits for the whole tree.
    cudaMemcpy(pieces, device_pieces, piece_bytes, cudaMemcpyDeviceToHost);
    // END SOLUTION

    cudaFree(device_peaks);
    cudaFree(device_pieces);
}
