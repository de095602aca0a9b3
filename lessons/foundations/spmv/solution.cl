// All three kernels are launched with work-groups of 256 work-items, and a work-item for each of the n rows.

__kernel void multiply_csr(__global const int* starts, __global const int* columns,
                           __global const float* values, __global const float* x, __global float* y_csr,
                           int n) {
    int row = get_global_id(0);
    if (row >= n) {
        return;
    }
    // BEGIN SOLUTION: Sum this row's entries, each times its element of x.
    float sum = 0.0f;
    int end = starts[row + 1];
    for (int entry = starts[row]; entry < end; entry++) {
        sum += values[entry] * x[columns[entry]];
    }
    y_csr[row] = sum;
    // END SOLUTION
}

// ell_columns and ell_values have n * longest slots each, and start unset.
__kernel void csr_to_ell(__global const int* starts, __global const int* columns,
                         __global const float* values, __global int* ell_columns,
                         __global float* ell_values, int n, int longest) {
    int row = get_global_id(0);
    if (row >= n) {
        return;
    }
    // BEGIN SOLUTION: Fill all of this row's slots: its entries first, and then padding.
    int start = starts[row];
    int count = starts[row + 1] - start;
    for (int k = 0; k < longest; k++) {
        // Padding is 0 times an element of x that exists, and that is likely to be in the cache.
        ell_columns[k * n + row] = k < count ? columns[start + k] : row;
        ell_values[k * n + row] = k < count ? values[start + k] : 0.0f;
    }
    // END SOLUTION
}

__kernel void multiply_ell(__global const int* ell_columns, __global const float* ell_values,
                           __global const float* x, __global float* y_ell, int n, int longest) {
    int row = get_global_id(0);
    if (row >= n) {
        return;
    }
    // BEGIN SOLUTION: Sum this row's slots, each times its element of x.
    float sum = 0.0f;
    for (int k = 0; k < longest; k++) {
        sum += ell_values[k * n + row] * x[ell_columns[k * n + row]];
    }
    y_ell[row] = sum;
    // END SOLUTION
}
