// Four random words that depend only on the path's number and the key.
uint4 philox(uint path, uint k0, uint k1) {
    const uint M = 0xD2511F53u;
    const uint N = 0xCD9E8D57u;
    uint4 words = (uint4)(path, 0, 0, 0);
    // BEGIN SOLUTION: Scramble words in ten rounds.
    for (int turn = 0; turn < 10; turn++) {
        words = (uint4)(mul_hi(N, words.z) ^ words.y ^ k0, N * words.z,
                        mul_hi(M, words.x) ^ words.w ^ k1, M * words.x);
        k0 += 0x9E3779B9u;
        k1 += 0xBB67AE85u;
    }
    // END SOLUTION
    return words;
}

// Strictly between 0 and 1, and exact.
float uniform_of(uint word) {
    return ((word >> 9) + 0.5f) * (1.0f / 8388608.0f);
}

// Launched with work-groups of 256 work-items, enough to cover the paths.
__kernel void call_payoffs(__global const uint* key, __global float* payoffs, int paths, float spot,
                           float volatility, float strike, float rate, float years) {
    int path = get_global_id(0);
    if (path >= paths) {
        return;
    }
    // BEGIN SOLUTION: Draw this path's normal number, and store its discounted payoff.
    uint4 words = philox(path, key[0], key[1]);
    float radius = sqrt(-2.0f * log(uniform_of(words.x)));
    float z = radius * cospi(2.0f * uniform_of(words.y) - 1.0f);

    float growth = (rate - 0.5f * volatility * volatility) * years + volatility * sqrt(years) * z;
    payoffs[path] = exp(-rate * years) * fmax(spot * exp(growth) - strike, 0.0f);
    // END SOLUTION
}

// Shows the generator's words for the first four paths, so that it can be checked by itself.
__kernel void first_words(__global const uint* key, __global uint* words) {
    vstore4(philox(get_global_id(0), key[0], key[1]), get_global_id(0), words);
}
