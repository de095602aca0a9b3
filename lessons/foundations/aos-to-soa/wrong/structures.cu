// Fails with budget: the table is still an array of structures.
#define FIELDS 4

// Field f of record i is records[i * FIELDS + f]. table is as long as records.
// Both kernels are launched with blocks of 256 threads, and at least n threads in all.
__global__ void rearrange(const float* records, float* table, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        for (int field = 0; field < FIELDS; field++) {
            table[field * n + i] = records[field * n + i];
        }
    }
}

__global__ void add_field(const float* table, float* scores, int n, int field, float weight) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        scores[i] += weight * table[i * FIELDS + field];
    }
}
