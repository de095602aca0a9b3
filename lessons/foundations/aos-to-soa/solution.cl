#define FIELDS 4

// Field f of record i is records[i * FIELDS + f]. table is as long as records.
// Both kernels are launched with work-groups of 256 work-items, and at least n work-items in all.
__kernel void rearrange(__global const float* records, __global float* table, int n) {
    int i = get_global_id(0);
    // BEGIN SOLUTION: Copy the fields of record i into table, in a layout that suits add_field.
    if (i < n) {
        for (int field = 0; field < FIELDS; field++) {
            table[field * n + i] = records[i * FIELDS + field];
        }
    }
    // END SOLUTION
}

__kernel void add_field(__global const float* table, __global float* scores, int n, int field,
                        float weight) {
    int i = get_global_id(0);
    // BEGIN SOLUTION: Add weight times that field of record i to scores[i].
    if (i < n) {
        scores[i] += weight * table[field * n + i];
    }
    // END SOLUTION
}
