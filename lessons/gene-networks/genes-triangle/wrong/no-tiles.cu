// Fails with budget: every thread loads both its columns for itself.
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

// Launched with blocks of 16 x 16 threads, enough to cover genes x genes.
__global__ void correlate(const float* z, float* correlation, int genes, int samples) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= genes || column >= genes) {
        return;
    }
    float sum = 0.0f;
    for (int s = 0; s < samples; s++) {
        sum += z[s * genes + row] * z[s * genes + column];
    }
    correlation[row * genes + column] = sum;
}
