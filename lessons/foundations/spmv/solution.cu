// All three kernels are launched with blocks of 256 threads, and a thread for each of the n rows.

__global__ void multiply_csr(const int* starts, const int* columns, const float* values, const float* x,
                             float* y_csr, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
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
__global__ void csr_to_ell(const int* starts, const int* columns, const float* values, int* ell_columns,
                           float* ell_values, int n, int longest) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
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

__global__ void multiply_ell(const int* ell_columns, const float* ell_values, const float* x,
                             float* y_ell, int n, int longest) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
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
