constexpr int BLOCK = 256;
// The places in `scalars`.
enum { ALPHA, BETA, SQUARES };

// Element i of Av, where `own` is v[i]. Beyond the edge, v is zero.
__device__ float stencil(const float* v, float own, int i, int n) {
    int x = i % n, y = i / n;
    return (own - (x > 0 ? v[i - 1] : 0.0f)) + (own - (x < n - 1 ? v[i + 1] : 0.0f))
         + (own - (y > 0 ? v[i - n] : 0.0f)) + (own - (y < n - 1 ? v[i + n] : 0.0f));
}

// Every thread of the block must call this. Thread 0 gets the sum of their pairs.
__device__ float2 block_sum(float2 pair) {
    __shared__ float2 tree[BLOCK];
    int t = threadIdx.x;
    // BEGIN SOLUTION: Sum the pairs, with one barrier for each level of the tree.
    tree[t] = pair;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) {
            float2 own = tree[t], other = tree[t + stride];
            tree[t] = make_float2(own.x + other.x, own.y + other.y);
        }
    }
    pair = tree[t];
    // END SOLUTION
    return pair;
}

// Launched with a thread for each of the n * n nodes, in blocks of BLOCK.
__global__ void multiply(const float* r, float* w, float* partial, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Store w = Ar, and the block's parts of r.r and r.w.
    float own = 0.0f, product = 0.0f;
    if (i < n * n) {
        own = r[i];
        product = stencil(r, own, i, n);
        w[i] = product;
    }
    float2 sums = block_sum(make_float2(own * own, own * product));
    if (threadIdx.x == 0) {
        partial[2 * blockIdx.x] = sums.x;
        partial[2 * blockIdx.x + 1] = sums.y;
    }
    // END SOLUTION
}

// A solver that has found the exact answer divides zero by zero, and should then stand still.
__device__ float ratio(float a, float b) { return b == 0.0f ? 0.0f : a / b; }

// Launched with one block.
__global__ void coefficients(const float* partial, float* scalars, float* history, int blocks, int step) {
    float2 sums = make_float2(0.0f, 0.0f);
    for (int block = threadIdx.x; block < blocks; block += BLOCK) {
        sums.x += partial[2 * block];
        sums.y += partial[2 * block + 1];
    }
    sums = block_sum(sums);
    if (threadIdx.x == 0) {
        float beta = 0.0f, p_dot_s = sums.y;
        if (step > 0) {
            beta = ratio(sums.x, scalars[SQUARES]);
            p_dot_s -= beta * ratio(sums.x, scalars[ALPHA]);
        }
        scalars[ALPHA] = ratio(sums.x, p_dot_s);
        scalars[BETA] = beta;
        scalars[SQUARES] = sums.x;
        history[step] = sqrtf(sums.x);
    }
}

__global__ void update(const float* scalars, const float* w, float* p, float* s, float* x, float* r,
                       int size) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Update p and s with beta, and then x and r with alpha.
    if (i < size) {
        float alpha = scalars[ALPHA], beta = scalars[BETA];
        float direction = r[i] + beta * p[i], product = w[i] + beta * s[i];
        p[i] = direction;
        s[i] = product;
        x[i] += alpha * direction;
        r[i] -= alpha * product;
    }
    // END SOLUTION
}
