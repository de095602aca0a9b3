#define BLOCK 32

// The sum of all the block's values. Every thread must call it, and only once.
__device__ float block_sum(float value) {
    __shared__ float partial[BLOCK];
    int t = threadIdx.x;
    partial[t] = value;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        __syncthreads();
    }
    return partial[0];
}

// In all that follows, blockIdx.z picks one n x n matrix of the batch, with its vectors.

__global__ void apply_threshold(const float* correlations, const float* thresholds, float* a, int n) {
    int entry = blockIdx.x * blockDim.x + threadIdx.x;
    if (entry < n * n) {
        float r = correlations[entry];
        a[blockIdx.z * n * n + entry] = fabsf(r) < thresholds[blockIdx.z] ? 0.0f : r;
    }
}

// Sets v, from index k on, to the unit vector whose mirror clears row k. One block for each matrix.
__global__ void find_mirror(const float* a, float* v, int n, int k) {
    const float* row = a + (blockIdx.z * n + k) * n;
    float own = 0.0f;
    for (int j = k + 1 + threadIdx.x; j < n; j += BLOCK) {
        own += row[j] * row[j];
    }
    float length = sqrtf(block_sum(own));
    // The length is added with the first entry's sign, so that nothing cancels. A clear row needs no mirror.
    float first = row[k + 1];
    float scale = length > 1e-10f ? 1.0f / sqrtf(2.0f * length * (length + fabsf(first))) : 0.0f;
    for (int j = k + threadIdx.x; j < n; j += BLOCK) {
        float entry = j == k + 1 ? first + copysignf(length, first) : row[j];
        v[blockIdx.z * n + j] = j == k ? 0.0f : scale * entry;
    }
}

// Launched with blocks of BLOCK threads, enough to cover the indices from k to n - 1.
__global__ void multiply(const float* a, const float* v, float* p, int n, int k) {
    a += blockIdx.z * n * n;
    v += blockIdx.z * n;
    p += blockIdx.z * n;
    int i = k + blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Set p[i] to twice element i of the product of a and v.
    if (i >= n) {
        return;
    }
    // Column i equals row i, and a warp can read 32 columns side by side.
    float sum = 0.0f;
    for (int j = k + 1; j < n; j++) {
        sum += a[j * n + i] * v[j];
    }
    p[i] = 2.0f * sum;
    // END SOLUTION
}

// Turns p into w, in place. One block for each matrix.
__global__ void project(const float* v, float* p, int n, int k) {
    v += blockIdx.z * n;
    p += blockIdx.z * n;
    // BEGIN SOLUTION: Find the dot product of v and p, and subtract that multiple of v from p.
    float own = 0.0f;
    for (int i = k + threadIdx.x; i < n; i += BLOCK) {
        own += v[i] * p[i];
    }
    float along = block_sum(own);
    for (int i = k + threadIdx.x; i < n; i += BLOCK) {
        p[i] -= along * v[i];
    }
    // END SOLUTION
}

// Launched with blocks of 32 x 4 threads, enough to cover the rows and columns from k to n - 1.
__global__ void update(float* a, const float* v, const float* w, int n, int k) {
    a += blockIdx.z * n * n;
    v += blockIdx.z * n;
    w += blockIdx.z * n;
    // BEGIN SOLUTION: Update this thread's entry of a.
    int j = k + blockIdx.x * blockDim.x + threadIdx.x;
    int i = k + blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n && j < n) {
        a[i * n + j] -= v[i] * w[j] + w[i] * v[j];
    }
    // END SOLUTION
}

// For each matrix: its diagonal, and then the entries to the left of that, of which the first is zero.
__global__ void gather_bands(const float* a, float* bands, int n) {
    a += blockIdx.z * n * n;
    bands += blockIdx.z * 2 * n;
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) {
        bands[i] = a[i * n + i];
        bands[n + i] = i > 0 ? a[i * n + i - 1] : 0.0f;
    }
}
