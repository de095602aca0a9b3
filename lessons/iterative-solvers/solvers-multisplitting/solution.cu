#include <algorithm>

// A cluster's half has at most BLOCK nodes, and one block solves it.
constexpr int BLOCK = 128;
constexpr int MOST_STEPS = 8;
// The message of a round lies in slot round % SLOTS, so that several can be on their way.
constexpr int SLOTS = 4;
// A little under the 0.001 that is asked for, to allow for rounding.
constexpr float TOLERANCE = 0.0009f;

// Every thread of the block must call this, and each gets the sum.
__device__ float block_sum(float value) {
    __shared__ float sums[BLOCK / 32];
    for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(0xffffffff, value, lanes);
    __syncthreads();
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = value;
    __syncthreads();
    return sums[0] + sums[1] + sums[2] + sums[3];
}

// This thread's element of the half's own matrix times a vector, of which it holds the element `own`.
__device__ float multiply(float own, int n, int size, float drift) {
    __shared__ float v[BLOCK];
    int i = threadIdx.x, x = i % n;
    v[i] = own;
    __syncthreads();
    if (i >= size) return 0.0f;
    return (4.0f + drift) * own - (1.0f + drift) * (x > 0 ? v[i - 1] : 0.0f)
         - (x < n - 1 ? v[i + 1] : 0.0f) - (i >= n ? v[i - n] : 0.0f) - (i + n < size ? v[i + n] : 0.0f);
}

// Stores the residual's sum of squares, takes `steps` steps of GMRES, and stores the new edge. The row
// beside the other half starts at node `seam`. This form of GMRES keeps the products orthonormal
// instead of the basis, and so needs no rotations.
__global__ void gmres(const float* b, const float* halo, float* x, float* edge, float* squares, int n,
                      int size, int seam, float drift, int steps) {
    int i = threadIdx.x;
    bool on_seam = i >= seam && i < seam + n;
    float own = i < size ? x[i] : 0.0f;
    // The other half is held still, so its terms move to the right side.
    float r = (i < size ? b[i] : 0.0f) + (on_seam ? halo[i - seam] : 0.0f);
    r -= multiply(own, n, size, drift);
    float total = block_sum(r * r);
    if (i == 0) *squares = total;

    float directions[MOST_STEPS], products[MOST_STEPS];
    for (int j = 0; j < steps; j++) {
        float p = r, q = multiply(r, n, size, drift);
        for (int k = 0; k < j; k++) {
            float share = block_sum(q * products[k]);
            p -= share * directions[k];
            q -= share * products[k];
        }
        float length = sqrtf(block_sum(q * q));
        if (length == 0.0f) break;
        directions[j] = p / length;
        products[j] = q / length;
        float distance = block_sum(r * products[j]);
        own += distance * directions[j];
        r -= distance * products[j];
    }
    if (i < size) x[i] = own;
    if (on_seam) edge[i - seam] = own;
}

struct Cluster {
    int device, n, first, size, seam;
    float drift;
    float *b, *x, *sum;
    cudaStream_t compute;
    cudaEvent_t solved;
    struct Slot {
        float *edge, *halo;   // The n floats to send, and the n received.
        cudaStream_t link;    // For sending `edge`.
        cudaEvent_t arrived;  // For `link` to record, once `edge` is with the other cluster.
    } slots[SLOTS];

    Cluster(int half, const float* whole_b, int n, float wind) : n(n), drift(wind / (n + 1)) {
        int devices, lower = n / 2 * n;
        cudaGetDeviceCount(&devices);
        device = half % devices;
        first = half == 0 ? 0 : lower;
        size = half == 0 ? lower : n * n - lower;
        seam = half == 0 ? lower - n : 0;
        cudaSetDevice(device);
        cudaStreamCreate(&compute);
        cudaEventCreate(&solved);
        cudaMalloc(&b, size * sizeof(float));
        cudaMalloc(&x, size * sizeof(float));
        cudaMalloc(&sum, sizeof(float));
        cudaMemcpy(b, whole_b + first, size * sizeof(float), cudaMemcpyHostToDevice);
        cudaMemset(x, 0, size * sizeof(float));
        for (Slot& slot : slots) {
            cudaMalloc(&slot.edge, n * sizeof(float));
            cudaMalloc(&slot.halo, n * sizeof(float));
            cudaMemset(slot.halo, 0, n * sizeof(float));
            cudaStreamCreate(&slot.link);
            cudaEventCreate(&slot.arrived);
        }
        cudaDeviceSynchronize();
    }

    Slot& slot(int round) { return slots[(round + SLOTS) % SLOTS]; }

    // Queues this round's inner solve, which waits for the message that `other` sent in round `heard`.
    // Before round 0, the messages are zeros.
    void improve(Cluster& other, int round, int heard, int steps) {
        cudaSetDevice(device);
        cudaStreamWaitEvent(compute, other.slot(heard).arrived);
        // The last message from this slot must be gone before its edge is overwritten.
        cudaStreamWaitEvent(compute, slot(round).arrived);
        gmres<<<1, BLOCK, 0, compute>>>(b, slot(heard).halo, x, slot(round).edge, sum, n, size, seam,
                                        drift, std::min(steps, MOST_STEPS));
        cudaEventRecord(solved, compute);
    }

    // Queues the message of this round, to go once the solve is done.
    void send(Cluster& other, int round) {
        cudaSetDevice(device);
        // BEGIN SOLUTION: Copy this slot's edge to the same slot's halo in `other`, and record its arrival.
        Slot& own = slot(round);
        cudaStreamWaitEvent(own.link, solved);
        cudaMemcpyPeerAsync(other.slot(round).halo, other.device, own.edge, device, n * sizeof(float),
                            own.link);
        cudaEventRecord(own.arrived, own.link);
        // END SOLUTION
    }

    // Waits for the last solve. Gives the sum of squares of the residual from which it began.
    float squares() {
        float total;
        cudaSetDevice(device);
        cudaMemcpyAsync(&total, sum, sizeof(float), cudaMemcpyDeviceToHost, compute);
        cudaStreamSynchronize(compute);
        return total;
    }

    void fetch(float* whole_x) {
        cudaSetDevice(device);
        cudaDeviceSynchronize();
        cudaMemcpy(whole_x + first, x, size * sizeof(float), cudaMemcpyDeviceToHost);
    }

    ~Cluster() {
        cudaSetDevice(device);
        for (float* buffer : {b, x, sum}) cudaFree(buffer);
        cudaStreamDestroy(compute);
        cudaEventDestroy(solved);
        for (Slot& slot : slots) {
            for (float* buffer : {slot.edge, slot.halo}) cudaFree(buffer);
            cudaStreamDestroy(slot.link);
            cudaEventDestroy(slot.arrived);
        }
    }
};

void solve(const float* b, float* x, int n, float wind) {
    Cluster lower(0, b, n, wind), upper(1, b, n, wind);
    float enough = 0.0f;
    for (int i = 0; i < n * n; i++) enough += TOLERANCE * TOLERANCE * b[i] * b[i];

    // BEGIN SOLUTION: Improve and send, round by round, until the true residual's squares are below `enough`.
    bool checking = false;
    for (int round = 0;; round++) {
        // A check changes nothing and waits for the newest edges, so its residual is the true one.
        int heard = checking ? round - 1 : round - 2, steps = checking ? 0 : 3;
        lower.improve(upper, round, heard, steps);
        upper.improve(lower, round, heard, steps);
        lower.send(upper, round);
        upper.send(lower, round);
        bool small = lower.squares() + upper.squares() <= enough;
        if (checking && small) break;
        checking = small;
    }
    // END SOLUTION

    lower.fetch(x);
    upper.fetch(x);
}
