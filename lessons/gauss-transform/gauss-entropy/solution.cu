/* HOST SCRIPT
launch("expand", clusters, 64, [sources, weights, centres, starts, coefficients, order, h]);
// The sources are the targets too.
launch("evaluate", ceil_div(n, 64), 64, [sources, coefficients, centres, density, n, clusters, order, h]);

// `partials` has this many elements.
let blocks = ceil_div(n, 256);
// BEGIN SOLUTION: Launch your two kernels, to get from `density` to `entropy`.
launch("partial_sums", blocks, 64, [density, partials, n]);
launch("finish", 1, 64, [partials, entropy, blocks, n]);
// END SOLUTION

// The application also draws a map.
let m = rows * columns;
if m > 1 {
    launch("evaluate", ceil_div(m, 64), 64, [targets, coefficients, centres, map, m, clusters, order, h]);
}
*/

#define BLOCK 64
#define MAX_ORDER 10

// Launched with one block of BLOCK threads for each cluster.
__global__ void expand(const float* sources, const float* weights, const float* centres, const int* starts,
                       float* coefficients, int order, float h) {
    // One column for each source of the tile. The spare one puts the rows into different banks.
    __shared__ float x_factors[MAX_ORDER][BLOCK + 1];
    __shared__ float y_factors[MAX_ORDER][BLOCK + 1];

    int t = threadIdx.x;
    int cluster = blockIdx.x;
    int terms = order * (order + 1) / 2;

    // If t < terms, this thread owns the coefficient with exponents i and j.
    int i = 0;
    int j = t;
    while (i < order && j >= order - i) {
        j -= order - i;
        i++;
    }

    float centre_x = centres[2 * cluster];
    float centre_y = centres[2 * cluster + 1];
    int end = starts[cluster + 1];
    float sum = 0.0f;

    for (int first = starts[cluster]; first < end; first += BLOCK) {
        // First, a thread stands for a source.
        int s = first + t;
        if (s < end) {
            float ax = (sources[2 * s] - centre_x) / h;
            float ay = (sources[2 * s + 1] - centre_y) / h;
            float x_factor = weights[s] * expf(-(ax * ax + ay * ay));
            float y_factor = 1.0f;
            for (int k = 0; k < order; k++) {
                x_factors[k][t] = x_factor;
                y_factors[k][t] = y_factor;
                float ratio = 2.0f / (k + 1);
                x_factor *= ratio * ax;
                y_factor *= ratio * ay;
            }
        }
        __syncthreads();

        // Then it stands for a coefficient.
        if (t < terms) {
            int filled = min(BLOCK, end - first);
            for (int column = 0; column < filled; column++) {
                sum += x_factors[i][column] * y_factors[j][column];
            }
        }
        __syncthreads();
    }

    if (t < terms) {
        coefficients[cluster * terms + t] = sum;
    }
}

// Launched with blocks of BLOCK threads, enough to cover the m targets.
__global__ void evaluate(const float* targets, const float* coefficients, const float* centres,
                         float* density, int m, int clusters, int order, float h) {
    int target = blockIdx.x * BLOCK + threadIdx.x;
    if (target >= m) {
        return;
    }
    float x = targets[2 * target];
    float y = targets[2 * target + 1];
    float per_h = 1.0f / h;
    float sum = 0.0f;
    // The loops meet the coefficients in the order in which they are stored.
    int term = 0;

    for (int cluster = 0; cluster < clusters; cluster++) {
        float bx = (x - centres[2 * cluster]) * per_h;
        float by = (y - centres[2 * cluster + 1]) * per_h;
        // The exponential is a factor of every term, so the first monomial can carry it.
        float row_start = expf(-(bx * bx + by * by));
        for (int i = 0; i < order; i++) {
            float monomial = row_start;
            for (int j = 0; i + j < order; j++) {
                sum += coefficients[term++] * monomial;
                monomial *= by;
            }
            row_start *= bx;
        }
    }
    density[target] = sum;
}

// BEGIN SOLUTION: A helper for both kernels can go here.
// The sum of all the block's values. Every thread must call it.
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
// END SOLUTION

__global__ void partial_sums(const float* values, float* sums, int n) {
    // BEGIN SOLUTION: Store the sum of this block's share of the n values in sums[blockIdx.x].
    float own = 0.0f;
    for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) {
        own += values[i];
    }
    float total = block_sum(own);
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = total;
    }
    // END SOLUTION
}

__global__ void finish(const float* partials, float* entropy, int blocks, int n) {
    // BEGIN SOLUTION: Add up the partials, and store the entropy.
    float own = 0.0f;
    for (int block = threadIdx.x; block < blocks; block += BLOCK) {
        own += partials[block];
    }
    float total = block_sum(own);
    if (threadIdx.x == 0) {
        entropy[0] = -logf(total / n);
    }
    // END SOLUTION
}
