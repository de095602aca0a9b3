#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <omp.h>
#include <thread>
#include <tuple>
#include <vector>

constexpr int STRIPS = 3;
// The most sweeps that one halo may serve.
constexpr int STALEST = 4;
// A little under the 0.01 that is asked for, to allow for rounding.
constexpr float TOLERANCE = 0.009f;

// One block sweeps a strip. `halos` holds the rows below and above it. `report` gets its own first
// and last rows, and then its largest move.
__global__ void richardson(const float* u, const float* b, const float* obstacle, const float* halos,
                           float* next, float* report, int n, int rows) {
    // Floats that are not negative have the same order as their bits.
    __shared__ int largest;
    if (threadIdx.x == 0) largest = 0;
    __syncthreads();
    for (int at = threadIdx.x; at < rows * n; at += blockDim.x) {
        int x = at % n, y = at / n;
        float beside = (x > 0 ? u[at - 1] : 0.0f) + (x < n - 1 ? u[at + 1] : 0.0f);
        float along = (y > 0 ? u[at - n] : halos[x]) + (y < rows - 1 ? u[at + n] : halos[n + x]);
        float height = fmaxf(0.25f * (b[at] + beside + along), obstacle[at]);
        next[at] = height;
        if (y == 0) report[x] = height;
        if (y == rows - 1) report[n + x] = height;
        atomicMax(&largest, __float_as_int(fabsf(height - u[at])));
    }
    __syncthreads();
    if (threadIdx.x == 0) report[2 * n] = __int_as_float(largest);
}

// Threads may call receive, sweep and publish at the same time, each for a strip of its own.
class Membrane {
    struct Strip {
        int device, first, rows;
        cudaStream_t stream;
        float *u, *next, *b, *obstacle, *halos, *report;  // On the device.
        float *inbox, *outbox;                            // Pinned.
        int uses[2] = {0, 0};  // Sweeps since each neighbour last published.
        float residual = INFINITY;
    } strips[STRIPS];
    int n;
    float largest_load = 0.0f;
    std::mutex lock;
    // The strips' edges as last published. Row y is at (y + 1) * n, between two rows of zeros.
    std::vector<float> board;
    std::vector<std::pair<float, float>> history;
    double start;

    float* published(int y) { return board.data() + (y + 1) * n; }

public:
    Membrane(const float* b, const float* obstacle, const float* u, int n) : n(n), board((n + 2) * n) {
        std::copy_n(u, n * n, published(0));
        for (int i = 0; i < n * n; i++) largest_load = std::max(largest_load, std::fabs(b[i]));
        int devices;
        cudaGetDeviceCount(&devices);
        for (int s = 0; s < STRIPS; s++) {
            Strip& strip = strips[s];
            strip.device = s % devices;
            strip.first = s * n / STRIPS;
            strip.rows = (s + 1) * n / STRIPS - strip.first;
            cudaSetDevice(strip.device);
            cudaStreamCreate(&strip.stream);
            size_t bytes = strip.rows * n * sizeof(float), edges = (2 * n + 1) * sizeof(float);
            for (float** rows : {&strip.u, &strip.next, &strip.b, &strip.obstacle}) cudaMalloc(rows, bytes);
            for (float** rows : {&strip.halos, &strip.report}) cudaMalloc(rows, edges);
            for (float** rows : {&strip.inbox, &strip.outbox}) cudaMallocHost(rows, edges);
            cudaMemcpy(strip.u, u + strip.first * n, bytes, cudaMemcpyHostToDevice);
            cudaMemcpy(strip.b, b + strip.first * n, bytes, cudaMemcpyHostToDevice);
            cudaMemcpy(strip.obstacle, obstacle + strip.first * n, bytes, cudaMemcpyHostToDevice);
        }
        start = omp_get_wtime();
    }

    // Takes the neighbours' latest edges. Gives the number of sweeps that the staler has served.
    int receive(int s) {
        Strip& strip = strips[s];
        std::lock_guard<std::mutex> guard(lock);
        std::copy_n(published(strip.first - 1), n, strip.inbox);
        std::copy_n(published(strip.first + strip.rows), n, strip.inbox + n);
        return std::max(s > 0 ? strip.uses[0] : 0, s < STRIPS - 1 ? strip.uses[1] : 0);
    }

    // Sweeps the strip once with the halos last received, and waits for its device.
    void sweep(int s) {
        Strip& strip = strips[s];
        size_t edges = 2 * n * sizeof(float);
        cudaSetDevice(strip.device);
        cudaMemcpyAsync(strip.halos, strip.inbox, edges, cudaMemcpyHostToDevice, strip.stream);
        richardson<<<1, 128, 0, strip.stream>>>(strip.u, strip.b, strip.obstacle, strip.halos,
                                                strip.next, strip.report, n, strip.rows);
        cudaMemcpyAsync(strip.outbox, strip.report, edges + sizeof(float), cudaMemcpyDeviceToHost,
                        strip.stream);
        cudaStreamSynchronize(strip.stream);
        std::swap(strip.u, strip.next);
    }

    // Shows the strip's new edges to its neighbours. Gives the largest of all strips' latest residuals.
    float publish(int s) {
        Strip& strip = strips[s];
        std::lock_guard<std::mutex> guard(lock);
        std::copy_n(strip.outbox, n, published(strip.first));
        std::copy_n(strip.outbox + n, n, published(strip.first + strip.rows - 1));
        for (int& uses : strip.uses) uses++;
        if (s > 0) strips[s - 1].uses[1] = 0;
        if (s < STRIPS - 1) strips[s + 1].uses[0] = 0;
        strip.residual = 4.0f * strip.outbox[2 * n] / largest_load;
        float largest = 0.0f;
        for (Strip& each : strips) largest = std::max(largest, each.residual);
        if (largest < INFINITY) history.emplace_back(1000.0 * (omp_get_wtime() - start), largest);
        return largest;
    }

    // Fetches the result and 64 samples of the history, and frees everything.
    void finish(float* u, float* times, float* residuals) {
        for (Strip& strip : strips) {
            cudaSetDevice(strip.device);
            cudaMemcpy(u + strip.first * n, strip.u, strip.rows * n * sizeof(float), cudaMemcpyDeviceToHost);
            for (float* rows : {strip.u, strip.next, strip.b, strip.obstacle, strip.halos, strip.report}) {
                cudaFree(rows);
            }
            for (float* rows : {strip.inbox, strip.outbox}) cudaFreeHost(rows);
            cudaStreamDestroy(strip.stream);
        }
        for (int i = 0; i < 64 && !history.empty(); i++) {
            std::tie(times[i], residuals[i]) = history[i * (history.size() - 1) / 63];
        }
    }
};

// One synchronous sweep. Gives the true residual of the membrane before it, which no sweep can raise.
float sweep_together(Membrane& membrane) {
    for (int s = 0; s < STRIPS; s++) membrane.receive(s);
    #pragma omp parallel for num_threads(STRIPS)
    for (int s = 0; s < STRIPS; s++) membrane.sweep(s);
    float residual = 0.0f;
    for (int s = 0; s < STRIPS; s++) residual = membrane.publish(s);
    return residual;
}

void solve(const float* b, const float* obstacle, float* u, float* times, float* residuals, int n) {
    Membrane membrane(b, obstacle, u, n);
    // BEGIN SOLUTION: Sweep until the true residual is at most TOLERANCE, and keep all the devices busy.
    do {
        std::atomic<bool> settled(false);
        #pragma omp parallel num_threads(STRIPS)
        {
            int s = omp_get_thread_num();
            while (!settled) {
                if (membrane.receive(s) >= STALEST) {
                    std::this_thread::yield();
                    continue;
                }
                membrane.sweep(s);
                if (membrane.publish(s) <= TOLERANCE) settled = true;
            }
        }
        // The strips measured their residuals at different times, so measure again.
    } while (sweep_together(membrane) > TOLERANCE);
    // END SOLUTION
    membrane.finish(u, times, residuals);
}
