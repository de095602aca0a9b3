// One build for many tests. The first argument names a scene, and `// HERE scene` marks the line of its fault.
#include <unistd.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

const int N = 2048, BYTES = N * sizeof(int);
__managed__ int answer;
__device__ int visits;

__global__ void fill(int *v, int value) { v[blockIdx.x * 256 + threadIdx.x] = value; }
__global__ void think() { answer = 42; }
__global__ void hello() { printf("hello\n"); }
__global__ void spin(volatile int *v) { for (;;) v[0]++; }
__global__ void visit(int *out) { *out = ++visits; }

int deep(int depth) { volatile char frame[1000] = {}; return deep(depth + 1) + frame[0]; }  // HERE recursion

int main(int argc, char **argv) {
    auto is = [&](const char *scene) { return strcmp(argv[1], scene) == 0; };
    int *d, *pinned, *managed, *other, h[N] = {};
    volatile int sink = 0;
    cudaStream_t a, b;
    cudaMalloc(&d, BYTES);
    cudaMallocHost(&pinned, BYTES);
    cudaMallocManaged(&managed, BYTES);
    cudaMemcpy(d, h, BYTES, cudaMemcpyHostToDevice);
    cudaStreamCreate(&a);
    cudaStreamCreate(&b);
    printf("start\n");

    if (is("dereference")) sink = d[5];  // HERE dereference
    if (is("result-on-device")) cudaMalloc((void **)d, 4);  // HERE result-on-device
    if (is("wild-copy")) cudaMemcpy((void *)64, d, BYTES, cudaMemcpyDeviceToHost);  // HERE wild-copy
    if (is("swapped")) cudaMemcpy(h, d, BYTES, cudaMemcpyHostToDevice);  // HERE swapped
    if (is("memset")) cudaMemset(d + 1, 0, BYTES);  // HERE memset
    if (is("no-blocks")) fill<<<100 / 256, 256>>>(d, 1);  // HERE no-blocks
    if (is("wrong-free")) cudaFree(pinned);  // HERE wrong-free
    if (is("leak")) cudaMalloc(&other, 100);  // HERE leak
    if (is("too-much")) cudaMalloc(&other, 3ul << 30);  // HERE too-much
    if (is("short-grid")) {
        cudaMalloc(&other, BYTES);
        fill<<<7, 256>>>(other, 1);
        cudaMemcpy(h, other, BYTES, cudaMemcpyDeviceToHost);  // HERE short-grid
        cudaFree(other);
    }
    if (is("small-buffer")) {
        std::vector<int> right(N);
        cudaMemcpy(right.data(), d, BYTES, cudaMemcpyDeviceToHost);
        cudaMemcpy(malloc(N), d, BYTES, cudaMemcpyDeviceToHost);  // HERE small-buffer
    }
    if (is("dead-stream")) {
        cudaStreamDestroy(b);
        fill<<<8, 256, 0, b>>>(d, 1);  // HERE dead-stream
    }
    if (is("stream-race")) {
        fill<<<8, 256, 0, a>>>(d, 1);
        cudaMemcpyAsync(pinned, d, BYTES, cudaMemcpyDeviceToHost, b);  // HERE stream-race
    }
    if (is("early-read")) {
        cudaMemcpyAsync(pinned, d, BYTES, cudaMemcpyDeviceToHost, a);
        cudaStreamSynchronize(b);
        sink = pinned[7];  // HERE early-read
    }
    if (is("early-write")) {
        cudaMemcpyAsync(d, pinned, BYTES, cudaMemcpyHostToDevice, a);
        sink = pinned[7];
        pinned[7] = 1;  // HERE early-write
    }
    if (is("early-managed")) {
        fill<<<1, 256>>>(managed, 1);
        managed[300] = 2;
        fill<<<1, 256>>>(managed + 1024, 1);
        sink = managed[1030];  // HERE early-managed
    }
    if (is("early-variable")) {
        think<<<1, 1>>>();
        sink = answer;  // HERE early-variable
    }
    if (is("wrong-device")) {
        cudaSetDevice(1);
        fill<<<8, 256>>>(d, 1);  // HERE wrong-device
    }

    if (is("devices")) {
        visit<<<1, 1>>>(d);
        visit<<<1, 1>>>(d);
        cudaSetDevice(1);
        cudaMalloc(&other, 12);
        cudaMemcpyPeer(other, 1, d, 0, 4);
        visit<<<1, 1>>>(other + 1);
        cudaDeviceEnablePeerAccess(0, 0);
        visit<<<1, 1>>>(d + 1);
        cudaMemcpy(other + 2, d + 1, 4, cudaMemcpyDefault);
        cudaMemcpy(h, other, 12, cudaMemcpyDeviceToHost);
        printf("%d %d %d\n", h[0], h[1], h[2]);
        cudaFree(other);
    }
    if (is("clocks")) {
        cudaEvent_t start, stop;
        float ms;
        cudaEventCreate(&start);
        cudaEventCreate(&stop);
        auto before = std::chrono::steady_clock::now();
        cudaEventRecord(start, a);
        for (int i = 0; i < 200; i++) fill<<<8, 256, 0, a>>>(d, i);
        cudaEventRecord(stop, a);
        cudaEventSynchronize(stop);
        std::chrono::duration<double, std::milli> seen = std::chrono::steady_clock::now() - before;
        cudaEventElapsedTime(&ms, start, stop);
        printf("%.0f %d\n", ms * 1e6, seen.count() >= ms);
    }
    if (is("files")) {
        int typed = 0, stored = 0;
        scanf("%d", &typed);
        fscanf(fopen("data/in.txt", "r"), "%d", &stored);
        fprintf(fopen("data/out.txt", "w"), "%d %s", typed + stored, argv[2]);
        symlink("/dev/urandom", "link");
        fprintf(stderr, "aside");
    }
    if (is("nonsense")) {
        // Calls named by the arguments, with words from standard input. Every read is told that it failed.
        struct { size_t message, thread, time; char name[64]; size_t words[96]; } call = {};
        size_t real[] = {(size_t)d, (size_t)pinned, (size_t)fill, (size_t)a}, order[5];
        FILE *line = fdopen(29, "r");
        for (int i = 2; i < argc; i++) {
            strcpy(call.name, argv[i]);
            fread(call.words, 8, 32, stdin);
            for (size_t &word : call.words) word = word - 10 < 4 ? real[word - 10] : word;
            write(29, &call, sizeof call);
            while (fread(order, 8, 5, line) == 5 && order[0] != 0) {
                // By command: the length of a read's, a mapping's, a function's and a measuring's answer.
                size_t lengths[] = {0, order[2] + 16, 0, 0, 16, 0, 0, 8, 24, 0}, length = lengths[order[0]];
                std::vector<size_t> failure(length / 8 + 1);
                failure[0] = order[0] == 7 ? 2 : 1;
                write(29, failure.data(), length);
                for (size_t left = order[0] == 2 || order[0] == 3 ? order[2] : 0; left; left--) getc(line);
            }
        }
        _exit(0);
    }

    if (is("free-managed")) free(managed);  // HERE free-managed
    if (is("delete-pinned")) delete[] pinned;  // HERE delete-pinned
    if (is("free-device")) free(d);  // HERE free-device
    if (is("null")) *(volatile int *)nullptr = 1;  // HERE null
    if (is("recursion")) deep(0);
    if (is("divide")) sink = argc / sink;  // HERE divide
    if (is("throw")) std::vector<int>().at(1);  // HERE throw
    if (is("give-up")) return 3;
    while (is("printing")) printf("more and more\n");
    while (is("sleeping")) sleep(1000);
    if (is("napping")) usleep(2200000);
    while (is("busy")) sink++;
    while (is("forking")) fork();
    while (is("allocating")) sink = *(new std::vector<char *>(1, new char[64 << 20]))->data() != nullptr;
    if (is("spinning")) spin<<<1, 1>>>(d);

    cudaFree(d);
    cudaFreeHost(pinned);
    cudaFree(managed);
    if (is("double-free")) cudaFree(d);  // HERE double-free
    if (is("copy-freed")) cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost);  // HERE copy-freed
    if (is("read-freed")) sink = managed[0];  // HERE read-freed
    if (is("lost-print")) hello<<<1, 1>>>();  // HERE lost-print
    printf("end\n");
}
