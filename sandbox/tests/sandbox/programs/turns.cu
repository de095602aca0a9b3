// Scenes for `virtual_time.rs`, as the answer to an exercise. `seed` disturbs nothing but real time.
#include <omp.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

enum { QUEUE, DIRECTIVES, LIBRARY, CORES, DEVICES, LINKS, TWO_CHAINS, HOST_RESULT, OWN_CHARGE, DEADLOCK, EARLY_READ,
       POINTER_TWIN, STRAYS };

void halve(float* out, int microseconds);
extern "C" void warpschoolCpuWork(const char*, double, const void*, size_t);

__global__ void grind(float* x) {
    float value = threadIdx.x;
    for (int i = 0; i < 200; i++) value = value * 0.5f + 1;
    x[threadIdx.x] = value;
}

__global__ void own_address(float* x) { *x = __uint_as_float((size_t)x >> 32); }

static unsigned noise;
static void work(int microseconds) {
    poll(nullptr, 0, (noise = noise * 1664525 + 1013904223) >> 30);
    float ignored = 0;
    halve(&ignored, microseconds);
}

static void directives() {
    long sum = 0;
    int singles = 0, sections = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp for schedule(guided, 2) nowait reduction(+ : sum)
        for (int i = 20; i > 0; i -= 3) work(i), sum += i;
#pragma omp for schedule(dynamic, 2) reduction(+ : sum)
        for (size_t i = 0; i < size_t(5 + singles); i++) work(1), sum += 100;
        int copied = 0;
#pragma omp single copyprivate(copied)
        work(5), copied = 7, singles++;
#pragma omp critical
        {
            long before = sum;
            work(1);
            sum = before + 1000 * copied;
        }
#pragma omp sections
        {
#pragma omp section
            work(2), sections += 1;
#pragma omp section
#pragma omp parallel
            sections += 10 * omp_get_num_threads();
        }
    }
    printf("%ld %d %d\n", sum, singles, sections);
}

static void library() {
    std::mutex mutex;
    std::condition_variable changed;
    std::once_flag once;
    std::atomic<bool> isDone{false};
    int stage = 0;
    auto late = std::async(std::launch::async, [&] {
        std::call_once(once, work, 100);
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [&] { return stage == 1; });
        work(100);
        return changed.wait_for(lock, std::chrono::hours(1)) == std::cv_status::timeout;
    });
    std::thread early([&] {
        std::call_once(once, work, 100);
        work(200);
        std::lock_guard<std::mutex> lock(mutex);
        stage = 1, isDone = true;
        changed.notify_one();
    });
    while (!isDone) std::this_thread::yield();
    early.join();
    bool timedOut = late.get();
    sleep(3600);
    printf("%d %.4f %u\n", timedOut, omp_get_wtime(), std::thread::hardware_concurrency());
}

void solve(float* out, int scene, int seed) {
    noise = seed;
    int count;
    cudaGetDeviceCount(&count);
    std::vector<float*> memory(count);
    std::vector<cudaStream_t> streams(2);
    for (int device = count - 1; device >= 0; device--) cudaSetDevice(device), cudaMalloc(&memory[device], 4096);
    for (auto& stream : streams) cudaStreamCreate(&stream);
    float* pinned;
    cudaMallocHost(&pinned, 4096);
    cudaMemset(memory[0], 0, 4096);
    *out = 0;

    if (scene == QUEUE) {
        const int costs[] = {700, 100, 200, 300, 200, 100};
        int takers[6];
#pragma omp parallel for schedule(dynamic) num_threads(2)
        for (int task = 0; task < 6; task++) takers[task] = omp_get_thread_num(), work(costs[task]);
        for (int taker : takers) printf("%d", taker);
    }
    if (scene == DIRECTIVES) directives();
    if (scene == LIBRARY) library();
    if (scene == CORES) {
#pragma omp parallel num_threads(8)
        work(100);
    }
    if (scene == DEVICES) {
#pragma omp parallel num_threads(count)
        {
            cudaSetDevice(omp_get_thread_num());
            work(0);
            grind<<<1, 32>>>(memory[omp_get_thread_num()]);
            cudaDeviceSynchronize();
        }
    }
    if (scene == LINKS) {
        cudaMemcpy(pinned, memory[0], 1000, cudaMemcpyDeviceToHost);
        cudaMemcpyPeer(memory[1], 1, memory[0], 0, 1000);
        for (int i = 0; i < 2; i++) cudaMemcpyPeerAsync(memory[2] + 500 * i, 2, memory[0], 0, 1000, streams[i]);
        cudaDeviceSynchronize();
        grind<<<1, 32>>>(pinned);
        printf("%s", cudaGetErrorName(cudaDeviceEnablePeerAccess(2, 0)));
    }
    if (scene == TWO_CHAINS) {
        for (int i = 0; i < 4; i++) grind<<<1, 32, 0, streams[i / 2]>>>(memory[0] + 32 * i);
    }
    if (scene == HOST_RESULT) *out = 3.5f;
    if (scene == HOST_RESULT && seed) halve(out, 1);
    if (scene == OWN_CHARGE) {
#line 1 "given.cpp"
        warpschoolCpuWork("free", 0, out, 1);
#line 144 "solution.cu"
    }
    if (scene == DEADLOCK) {
        std::mutex mutex;
        mutex.lock();
        std::thread([&] { mutex.lock(); }).join();
    }
    if (scene == EARLY_READ) {
        // The other thread has begun to wait for the kernel, but that wait is not over.
        std::thread waiter([&] { grind<<<1, 32, 0, streams[0]>>>(memory[0]), cudaStreamSynchronize(streams[0]); });
        work(20);
        cudaMemcpyAsync(pinned, memory[0], 128, cudaMemcpyDeviceToHost, streams[1]);
        waiter.join();
    }
    if (scene == POINTER_TWIN) own_address<<<1, 1>>>(memory[0]), cudaMemcpy(out, memory[0], 4, cudaMemcpyDeviceToHost);
    for (int i = 0; scene == STRAYS && i < 512; i++) out[i] = i < seed ? 3.5f : 0;
    cudaSetDevice(0);
    cudaDeviceSynchronize();
    for (float* block : memory) cudaFree(block);
    cudaFreeHost(pinned);
}
