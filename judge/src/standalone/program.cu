$FLAGS$// An answer to Warpschool's exercise $ID$, with a main that runs one case and checks the result.
// Build it with `nvcc -arch=native $ID$.cu`. With no GPU, use `warpschool run $ID$.cu`.

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- Your code ----

$ANSWER$

// ---- Buffers and checks ----

// A pointer to the device's memory, which takes the type that a kernel asks for.
struct ws_memory {
    char* address;
    template <typename Element> operator Element*() const { return (Element*)address; }
};

$BUFFERS$

// ---- The device ----

void ws_require(cudaError_t error) {
    if (error == cudaSuccess) return;
    printf("Failed. CUDA says: %s\n", cudaGetErrorString(error));
    exit(1);
}

void ws_check_launch() { ws_require(cudaGetLastError()); }

void ws_allocate(ws_buffer* buffer) {
    ws_buffer unset = ws_make("", buffer->type, buffer->count, WS_UNSET);
    ws_require(cudaMalloc(&buffer->device.address, 4 * buffer->count));
    ws_require(cudaMemcpy(buffer->device.address, unset.host, 4 * buffer->count, cudaMemcpyHostToDevice));
    free(unset.host);
}

void ws_free(ws_buffer* buffer) { ws_require(cudaFree(buffer->device.address)); }

void ws_upload(ws_buffer* to, const ws_buffer* from) {
    ws_require(cudaMemcpy(to->device.address, from->host, 4 * to->count, cudaMemcpyHostToDevice));
}

void ws_download(ws_buffer* to, const ws_buffer* from) {
    ws_require(cudaMemcpy(to->host, from->device.address, 4 * to->count, cudaMemcpyDeviceToHost));
}

void ws_copy(ws_buffer* to, const ws_buffer* from) {
    ws_require(cudaMemcpy(to->device.address, from->device.address, 4 * to->count, cudaMemcpyDeviceToDevice));
}

void ws_zero(ws_buffer* buffer) { ws_require(cudaMemset(buffer->device.address, 0, 4 * buffer->count)); }

void ws_write(ws_buffer* buffer, size_t i, unsigned bits) {
    ws_require(cudaMemcpy(buffer->device.address + 4 * i, &bits, 4, cudaMemcpyHostToDevice));
}

unsigned ws_read(const ws_buffer* buffer, size_t i) {
    unsigned bits;
    ws_require(cudaMemcpy(&bits, buffer->device.address + 4 * i, 4, cudaMemcpyDeviceToHost));
    return bits;
}

// ---- The case ----

$DECLARATIONS$
int main() {
    size_t ws_wrong = 0;
$MAIN$    printf("%s the case \"%s\".\n", ws_wrong ? "Failed" : "Passed", $CASE$);
    return ws_wrong != 0;
}

// ---- Inputs, and expected values as doubles: little-endian, in base64 ----
$DATA$
