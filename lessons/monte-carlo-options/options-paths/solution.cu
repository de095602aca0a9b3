// Four random words that depend only on the path's number and the key.
__device__ uint4 philox(unsigned int path, unsigned int k0, unsigned int k1) {
    const unsigned int M = 0xD2511F53u;
    const unsigned int N = 0xCD9E8D57u;
    uint4 words = make_uint4(path, 0, 0, 0);
    // BEGIN SOLUTION: Scramble words in ten rounds.
    for (int round = 0; round < 10; round++) {
        words = make_uint4(__umulhi(N, words.z) ^ words.y ^ k0, N * words.z,
                           __umulhi(M, words.x) ^ words.w ^ k1, M * words.x);
        k0 += 0x9E3779B9u;
        k1 += 0xBB67AE85u;
    }
    // END SOLUTION
    return words;
}

// Strictly between 0 and 1, and exact.
__device__ float uniform(unsigned int word) {
    return ((word >> 9) + 0.5f) * (1.0f / 8388608.0f);
}

// Launched with blocks of 256 threads, enough to cover the paths.
__global__ void call_payoffs(const unsigned int* key, float* payoffs, int paths, float spot, float volatility,
                             float strike, float rate, float years) {
    int path = blockIdx.x * blockDim.x + threadIdx.x;
    if (path >= paths) {
        return;
    }
    // BEGIN SOLUTION: Draw this path's normal number, and store its discounted payoff.
    uint4 words = philox(path, key[0], key[1]);
    float radius = sqrtf(-2.0f * logf(uniform(words.x)));
    float z = radius * cospif(2.0f * uniform(words.y) - 1.0f);

    float growth = (rate - 0.5f * volatility * volatility) * years + volatility * sqrtf(years) * z;
    payoffs[path] = expf(-rate * years) * fmaxf(spot * expf(growth) - strike, 0.0f);
    // END SOLUTION
}

// Shows the generator's words for the first four paths, so that it can be checked by itself.
__global__ void first_words(const unsigned int* key, unsigned int* words) {
    reinterpret_cast<uint4*>(words)[threadIdx.x] = philox(threadIdx.x, key[0], key[1]);
}
