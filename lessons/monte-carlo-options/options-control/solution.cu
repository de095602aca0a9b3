#define BLOCK 256
#define PATHS_PER_BLOCK 1024
#define MAX_ASSETS 4

// Four random words that depend only on the path's number and the key.
__device__ uint4 philox(unsigned int path, unsigned int k0, unsigned int k1) {
    const unsigned int M = 0xD2511F53u;
    const unsigned int N = 0xCD9E8D57u;
    uint4 words = make_uint4(path, 0, 0, 0);
    for (int round = 0; round < 10; round++) {
        words = make_uint4(__umulhi(N, words.z) ^ words.y ^ k0, N * words.z,
                           __umulhi(M, words.x) ^ words.w ^ k1, M * words.x);
        k0 += 0x9E3779B9u;
        k1 += 0xBB67AE85u;
    }
    return words;
}

// Strictly between 0 and 1, and exact.
__device__ float uniform(unsigned int word) {
    return ((word >> 9) + 0.5f) * (1.0f / 8388608.0f);
}

// Two independent normal numbers, by Box and Muller's method.
__device__ void normal_pair(unsigned int first, unsigned int second, float* z) {
    float radius = sqrtf(-2.0f * logf(uniform(first)));
    float sine, cosine;
    sincospif(2.0f * uniform(second) - 1.0f, &sine, &cosine);
    z[0] = radius * cosine;
    z[1] = radius * sine;
}

struct Market {
    const unsigned int* key;
    const float *spots, *volatilities, *shares, *cholesky;
    int assets;
    float strike, rate, years;
};

// Fills z with a path's independent normal numbers: at least one for each asset.
__device__ void draw(Market market, int path, float z[MAX_ASSETS]) {
    uint4 words = philox(path, market.key[0], market.key[1]);
    normal_pair(words.x, words.y, z);
    z[2] = z[3] = 0.0f;
    if (market.assets > 2) {
        normal_pair(words.z, words.w, z + 2);
    }
}

// The logarithm of the factor by which asset i has grown at expiry.
__device__ float growth(Market market, int i, const float z[MAX_ASSETS]) {
    float shock = 0.0f;
    // With a fixed length the loop is unrolled, and z can stay in registers.
#pragma unroll
    for (int k = 0; k < MAX_ASSETS; k++) {
        if (k <= i) {
            shock += market.cholesky[i * market.assets + k] * z[k];
        }
    }
    float sigma = market.volatilities[i];
    return (market.rate - 0.5f * sigma * sigma) * market.years + sigma * sqrtf(market.years) * shock;
}

// The payoff of the basket, less beta times that of the geometric basket. Both are discounted to today.
__device__ float payoff(Market market, int path, float beta) {
    float controlled = 0.0f;
    // BEGIN SOLUTION: Draw once, value both baskets, and set controlled.
    float z[MAX_ASSETS];
    draw(market, path, z);
    float arithmetic = 0.0f;
    float log_geometric = 0.0f;
    for (int i = 0; i < market.assets; i++) {
        float grown = growth(market, i, z);
        arithmetic += market.shares[i] * market.spots[i] * expf(grown);
        log_geometric += market.shares[i] * (logf(market.spots[i]) + grown);
    }
    float wanted = fmaxf(arithmetic - market.strike, 0.0f);
    float control = fmaxf(expf(log_geometric) - market.strike, 0.0f);
    controlled = expf(-market.rate * market.years) * (wanted - beta * control);
    // END SOLUTION
    return controlled;
}

// Adds up the pairs of all the block's threads, each of which must call it.
__device__ float2 block_totals(float sum, float square) {
    __shared__ float sums[BLOCK];
    __shared__ float squares[BLOCK];
    int t = threadIdx.x;
    sums[t] = sum;
    squares[t] = square;
    __syncthreads();
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            sums[t] += sums[t + stride];
            squares[t] += squares[t + stride];
        }
        __syncthreads();
    }
    return make_float2(sums[0], squares[0]);
}

// Launched with one block of BLOCK threads for every PATHS_PER_BLOCK paths.
__global__ void simulate(const unsigned int* key, const float* spots, const float* volatilities,
                         const float* shares, const float* cholesky, float* sums, float* squares, int paths,
                         int assets, float strike, float rate, float years, float beta) {
    Market market = {key, spots, volatilities, shares, cholesky, assets, strike, rate, years};
    int first = blockIdx.x * PATHS_PER_BLOCK;
    int end = min(first + PATHS_PER_BLOCK, paths);
    float sum = 0.0f;
    float square = 0.0f;
    for (int path = first + threadIdx.x; path < end; path += BLOCK) {
        float value = payoff(market, path, beta);
        sum += value;
        square += value * value;
    }

    float2 totals = block_totals(sum, square);
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = totals.x;
        squares[blockIdx.x] = totals.y;
    }
}

// Each block makes one estimate, from more of the paths than the block before. The last uses them all.
__global__ void estimate(const float* sums, const float* squares, float* price, float* margin,
                         float* counted, const float* geometric_price, int paths, float beta) {
    int blocks = (paths + PATHS_PER_BLOCK - 1) / PATHS_PER_BLOCK;
    int used = (blockIdx.x + 1) * blocks / gridDim.x;
    float sum = 0.0f;
    float square = 0.0f;
    for (int block = threadIdx.x; block < used; block += BLOCK) {
        sum += sums[block];
        square += squares[block];
    }

    float2 totals = block_totals(sum, square);
    if (threadIdx.x == 0) {
        float n = min(used * PATHS_PER_BLOCK, paths);
        counted[blockIdx.x] = n;
        // BEGIN SOLUTION: From n and the totals of the values (x) and squares (y), store price and margin.
        float mean = totals.x / n;
        price[blockIdx.x] = mean + beta * geometric_price[0];
        // Rounding can leave a variance of nearly nothing below zero.
        margin[blockIdx.x] = 1.96f * sqrtf(fmaxf(totals.y / n - mean * mean, 0.0f) / n);
        // END SOLUTION
    }
}

// For the application's histograms: the first paths' values, without and with the control.
__global__ void sample_paths(const unsigned int* key, const float* spots, const float* volatilities,
                             const float* shares, const float* cholesky, float* plain, float* controlled,
                             int paths, int assets, float strike, float rate, float years, float beta) {
    Market market = {key, spots, volatilities, shares, cholesky, assets, strike, rate, years};
    int path = blockIdx.x * BLOCK + threadIdx.x;
    if (path < paths) {
        plain[path] = payoff(market, path, 0.0f);
        controlled[path] = payoff(market, path, beta);
    }
}
