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
    // BEGIN SOLUTION: Add up every cluster's polynomial, and store density[target].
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
    // END SOLUTION
}
