// Launched with blocks of 64 threads, enough to cover the genes.
__global__ void standardise(const float* activity, float* z, int genes, int samples) {
    int gene = blockIdx.x * blockDim.x + threadIdx.x;
    if (gene >= genes) {
        return;
    }
    float sum = 0.0f;
    for (int s = 0; s < samples; s++) {
        sum += activity[s * genes + gene];
    }
    float mean = sum / samples;

    float squares = 0.0f;
    for (int s = 0; s < samples; s++) {
        float centred = activity[s * genes + gene] - mean;
        squares += centred * centred;
    }
    float scale = 1.0f / sqrtf(squares);

    for (int s = 0; s < samples; s++) {
        z[s * genes + gene] = (activity[s * genes + gene] - mean) * scale;
    }
}

#define TILE 16

// Launched with blocks of TILE x TILE threads, enough to cover genes x genes.
__global__ void correlate(const float* z, float* correlation, int genes, int samples) {
    // Each holds TILE samples of TILE genes.
    __shared__ float row_genes[TILE][TILE];
    __shared__ float column_genes[TILE][TILE];
    // The block's results, with a spare column so that they can be read downwards.
    __shared__ float results[TILE][TILE + 1];

    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;
    // BEGIN SOLUTION: Work out this block's tile if it is not below the diagonal, and store it twice.
    if (left < top) {
        return;
    }
    float sum = 0.0f;
    for (int first = 0; first < samples; first += TILE) {
        int s = first + ty;
        row_genes[ty][tx] = s < samples && top + tx < genes ? z[s * genes + top + tx] : 0.0f;
        column_genes[ty][tx] = s < samples && left + tx < genes ? z[s * genes + left + tx] : 0.0f;
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            sum += row_genes[k][ty] * column_genes[k][tx];
        }
        __syncthreads();
    }
    if (top + ty < genes && left + tx < genes) {
        correlation[(top + ty) * genes + left + tx] = sum;
    }

    // A tile on the diagonal is its own mirror image.
    if (left == top) {
        return;
    }
    results[ty][tx] = sum;
    __syncthreads();
    if (left + ty < genes) {
        correlation[(left + ty) * genes + top + tx] = results[tx][ty];
    }
    // END SOLUTION
}
