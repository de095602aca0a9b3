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

// One thread for each curve.
__global__ void integrate(const float* peaks, float* areas, int* leaves, int curves) {
    int curve = blockIdx.x * blockDim.x + threadIdx.x;
    if (curve >= curves) {
        return;
    }
    float2 peak = make_float2(peaks[2 * curve], peaks[2 * curve + 1]);
    // BEGIN SOLUTION: Walk this curve's whole tree, and store its area and its number of leaves.
    float total = 0.0f;
    int count = 0;
    int node = 1;
    do {
        float area;
        if (is_leaf(peak, node, &area)) {
            total += area;
            count++;
            // Climb out of every right half that is now done, and step to the next right half.
            node += 1;
            node >>= __ffs(node) - 1;
        } else {
            node *= 2;
        }
    } while (node > 1);
    areas[curve] = total;
    leaves[curve] = count;
    // END SOLUTION
}
