#define FIELDS 4

// Field f of record i is records[i * FIELDS + f]. table is as long as records.
// Both kernels are launched with blocks of 256 threads, and at least n threads in all.
__global__ void rearrange(const float* records, float* table, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Copy the fields of record i into table, in a layout that suits add_field.
    if (i < n) {
        for (int field = 0; field < FIELDS; field++) {
            table[field * n + i] = records[i * FIELDS + field];
        }
    }
    // END SOLUTION
}

__global__ void add_field(const float* table, float* scores, int n, int field, float weight) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // BEGIN SOLUTION: Add weight times that field of record i to scores[i].
    if (i < n) {
        scores[i] += weight * table[field * n + i];
    }
    // END SOLUTION
}
