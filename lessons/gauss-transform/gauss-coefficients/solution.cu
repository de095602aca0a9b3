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

    // BEGIN SOLUTION: Go through the cluster a tile at a time, and store coefficients[cluster * terms + t].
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
    // END SOLUTION
}

// The evaluation is given, written straight from the formula. The next exercise improves it.
__device__ float power(float base, int exponent) {
    float product = 1.0f;
    for (int k = 0; k < exponent; k++) {
        product *= base;
    }
    return product;
}

// Launched with blocks of BLOCK threads, enough to cover the m targets.
__global__ void evaluate(const float* targets, const float* coefficients, const float* centres,
                         float* density, int m, int clusters, int order, float h) {
    int target = blockIdx.x * BLOCK + threadIdx.x;
    if (target >= m) {
        return;
    }
    float sum = 0.0f;
    int term = 0;
    for (int cluster = 0; cluster < clusters; cluster++) {
        float bx = (targets[2 * target] - centres[2 * cluster]) / h;
        float by = (targets[2 * target + 1] - centres[2 * cluster + 1]) / h;
        for (int i = 0; i < order; i++) {
            for (int j = 0; i + j < order; j++) {
                sum += expf(-(bx * bx + by * by)) * coefficients[term++] * power(bx, i) * power(by, j);
            }
        }
    }
    density[target] = sum;
}
