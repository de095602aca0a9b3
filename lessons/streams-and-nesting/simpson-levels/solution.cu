#define EPSILON 0.01f
// The first node of the deepest level, and the number of nodes there.
#define FINEST 256
// Areas are added up as whole numbers of 1 / SCALE.
#define SCALE 1048576.0f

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
    bool is_close = false;
    // BEGIN SOLUTION: Set *area to the area of the two halves, and is_close by comparing that with the whole.
    float2 ends = interval_of(node);
    float middle = 0.5f * (ends.x + ends.y);
    *area = simpson(peak, ends.x, middle) + simpson(peak, middle, ends.y);
    is_close = fabsf(*area - simpson(peak, ends.x, ends.y)) <= 15.0f * EPSILON * (ends.y - ends.x);
    // END SOLUTION
    return is_close || node >= FINEST;
}

// Puts the whole of [0, 1] in the queue, for each curve.
__global__ void plant(int* queue, int curves) {
    int curve = blockIdx.x * blockDim.x + threadIdx.x;
    if (curve < curves) {
        queue[2 * curve] = curve;
        queue[2 * curve + 1] = 1;
    }
}

// One thread for each of the queue's count entries. next_count[0] starts at 0.
__global__ void refine(const float* peaks, const int* queue, int* next_queue, int* next_count, int* sums,
                       int* leaves, int count) {
    int entry = blockIdx.x * blockDim.x + threadIdx.x;
    if (entry >= count) {
        return;
    }
    int curve = queue[2 * entry];
    int node = queue[2 * entry + 1];
    float2 peak = make_float2(peaks[2 * curve], peaks[2 * curve + 1]);
    // BEGIN SOLUTION: Add a leaf to its curve's sum and count, or put both halves in the next queue.
    float area;
    if (is_leaf(peak, node, &area)) {
        atomicAdd(&sums[curve], __float2int_rn(area * SCALE));
        atomicAdd(&leaves[curve], 1);
    } else {
        // One atomic reserves both places.
        int place = atomicAdd(next_count, 2);
        for (int side = 0; side < 2; side++) {
            next_queue[2 * (place + side)] = curve;
            next_queue[2 * (place + side) + 1] = 2 * node + side;
        }
    }
    // END SOLUTION
}

__global__ void finish(const int* sums, float* areas, int curves) {
    int curve = blockIdx.x * blockDim.x + threadIdx.x;
    if (curve < curves) {
        areas[curve] = sums[curve] / SCALE;
    }
}

// For the application: draws the queue's intervals of curve 0, with a thread for each column of the pictures.
__global__ void draw(const float* peaks, const int* queue, float* outline, float* tree, int count, int level) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    float x = (column + 0.5f) / FINEST;
    float2 peak = make_float2(peaks[0], peaks[1]);
    outline[column] = height(peak, x);
    for (int entry = 0; entry < count; entry++) {
        int node = queue[2 * entry + 1];
        float2 ends = interval_of(node);
        if (queue[2 * entry] == 0 && ends.x < x && x < ends.y) {
            outline[FINEST + column] = simpson(peak, ends.x, ends.y) / (ends.y - ends.x);
            tree[level * FINEST + column] = 2 + node % 2;
        }
    }
}
