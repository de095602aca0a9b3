#define HALVINGS 32
#define TINY 1e-20f

// How many eigenvalues of a tridiagonal matrix lie below x.
__device__ int count_below(const float* diagonal, const float* left, int n, float x) {
    int count = 0;
    // BEGIN SOLUTION: Count the negative pivots.
    // left[0] is zero, so any pivot will do before the first.
    float pivot = 1.0f;
    for (int i = 0; i < n; i++) {
        pivot = diagonal[i] - x - left[i] * left[i] / pivot;
        pivot = fabsf(pivot) < TINY ? -TINY : pivot;
        count += pivot < 0.0f;
    }
    // END SOLUTION
    return count;
}

// Launched with blocks of 32 threads, enough to cover n. blockIdx.z picks the matrix.
__global__ void bisect(const float* bands, float* eigenvalues, int n) {
    const float* diagonal = bands + blockIdx.z * 2 * n;
    const float* left = diagonal + n;
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n) {
        return;
    }
    // BEGIN SOLUTION: Find the eigenvalue that has index others below it, for eigenvalues[blockIdx.z * n + index].
    float low = -n;
    float high = n;
    for (int halving = 0; halving < HALVINGS; halving++) {
        float middle = 0.5f * (low + high);
        bool is_below = count_below(diagonal, left, n, middle) > index;
        high = is_below ? middle : high;
        low = is_below ? low : middle;
    }
    eigenvalues[blockIdx.z * n + index] = 0.5f * (low + high);
    // END SOLUTION
}

// The rest is given: the statistics of the gaps, and the kernels of the earlier exercises.

// Closer eigenvalues count as one. This is well above the rounding errors of 32-bit floats.
#define LEAST_GAP 1e-4f

// The mean ratio of successive gaps. There are few, so one thread takes a whole matrix.
__global__ void gap_ratio(const float* eigenvalues, float* ratios, int n) {
    eigenvalues += blockIdx.z * n;
    float last = 0.0f;
    float sum = 0.0f;
    int count = 0;
    for (int i = 1; i < n; i++) {
        float gap = eigenvalues[i] - eigenvalues[i - 1];
        if (gap >= LEAST_GAP) {
            sum += fminf(gap, last) / fmaxf(gap, last);
            count += last > 0.0f;
            last = gap;
        }
    }
    ratios[blockIdx.z] = sum / max(count, 1);
}

// For the histogram: each gap of the first matrix, over the mean of the gaps around it.
__global__ void scale_gaps(const float* eigenvalues, float* gaps, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n - 1) {
        int first = max(i - 4, 0);
        int last = min(i + 5, n - 1);
        float usual = (eigenvalues[last] - eigenvalues[first]) / (last - first);
        gaps[i] = (eigenvalues[i + 1] - eigenvalues[i]) / fmaxf(usual, LEAST_GAP);
    }
}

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
}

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
    if (i >= n) {
        return;
    }
    // Column i equals row i, and a warp can read 32 columns side by side.
    float sum = 0.0f;
    for (int j = k + 1; j < n; j++) {
        sum += a[j * n + i] * v[j];
    }
    p[i] = 2.0f * sum;
}

// Turns p into w, in place. One block for each matrix.
__global__ void project(const float* v, float* p, int n, int k) {
    v += blockIdx.z * n;
    p += blockIdx.z * n;
    float own = 0.0f;
    for (int i = k + threadIdx.x; i < n; i += BLOCK) {
        own += v[i] * p[i];
    }
    float along = block_sum(own);
    for (int i = k + threadIdx.x; i < n; i += BLOCK) {
        p[i] -= along * v[i];
    }
}

// Launched with blocks of 32 x 4 threads, enough to cover the rows and columns from k to n - 1.
__global__ void update(float* a, const float* v, const float* w, int n, int k) {
    a += blockIdx.z * n * n;
    v += blockIdx.z * n;
    w += blockIdx.z * n;
    int j = k + blockIdx.x * blockDim.x + threadIdx.x;
    int i = k + blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n && j < n) {
        a[i * n + j] -= v[i] * w[j] + w[i] * v[j];
    }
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
