#define BLOCK 128
#define TIME_STEP 0.01f

// A vector holds four plates of n x n nodes, one after another and row by row.
__device__ int unknowns(int n) {
    return 4 * n * n;
}

// The heat capacity c at node i.
__device__ float capacity(int i, int n) {
    return 2 * (i % n + 1) > n + 1 ? 100.0f : 1.0f;
}

// The time step over the squared spacing of the nodes.
__device__ float coupling(int n) {
    return TIME_STEP * (n + 1) * (n + 1);
}

// The matrix's diagonal at node i.
__device__ float diagonal(int i, int n) {
    return capacity(i, n) + 4.0f * coupling(n);
}

// Element i of dt L v: the heat that node i loses to its neighbours in one step.
__device__ float conduction(const float* v, int i, int n) {
    float loss = 0.0f;
    // BEGIN SOLUTION: Add up the differences to the four neighbours. Beyond a plate's edge, v is zero.
    int column = i % n, row = i / n % n;
    float here = v[i];
    loss += here - (column > 0 ? v[i - 1] : 0.0f);
    loss += here - (column < n - 1 ? v[i + 1] : 0.0f);
    loss += here - (row > 0 ? v[i - n] : 0.0f);
    loss += here - (row < n - 1 ? v[i + n] : 0.0f);
    // END SOLUTION
    return coupling(n) * loss;
}

// Gives thread 0 the sum of all threads' values. The whole block must call it.
__device__ float block_sum(float value, float* slots) {
    int t = threadIdx.x;
    slots[t] = value;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride) {
            value += slots[t + stride];
            slots[t] = value;
        }
    }
    return value;
}

// q = A v. Like the other vector kernels, it is launched with enough blocks for one thread per unknown.
__global__ void multiply(const float* v, float* q, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Compute q[i].
    if (i < unknowns(n)) {
        q[i] = capacity(i, n) * v[i] + conduction(v, i, n);
    }
    // END SOLUTION
}

// y = a x + b y.
__global__ void combine(const float* x, float* y, int n, float a, float b) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Update y[i].
    if (i < unknowns(n)) {
        y[i] = a * x[i] + b * y[i];
    }
    // END SOLUTION
}

// Each block writes its share of the dot product to its own element of partials.
__global__ void dot_blocks(const float* a, const float* b, float* partials, int n) {
    __shared__ float slots[BLOCK];
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Add up this block's products.
    float sum = block_sum(i < unknowns(n) ? a[i] * b[i] : 0.0f, slots);
    if (threadIdx.x == 0) {
        partials[blockIdx.x] = sum;
    }
    // END SOLUTION
}

// Launched as one block. Writes the sum of `count` partials to sums[slot].
__global__ void dot_finish(const float* partials, float* sums, int count, int slot) {
    __shared__ float slots[BLOCK];
    int t = threadIdx.x;
    // BEGIN SOLUTION: Add up the partials. There may be more of them than threads.
    float sum = 0.0f;
    for (int k = t; k < count; k += BLOCK) {
        sum += partials[k];
    }
    sum = block_sum(sum, slots);
    if (t == 0) {
        sums[slot] = sum;
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

// The residual of the guess that nothing changes in this time step: dt f - dt L T.
__global__ void begin_step(const float* temperature, float* r, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < unknowns(n)) {
        int plate = i / (n * n);
        float dx = (i % n + 1.0f) / (n + 1) - (0.25f + 0.5f * (plate % 2));
        float dy = (i / n % n + 1.0f) / (n + 1) - (0.25f + 0.5f * (plate / 2));
        r[i] = TIME_STEP * expf(-100.0f * (dx * dx + dy * dy)) - conduction(temperature, i, n);
    }
}

// z = r / diagonal.
__global__ void precondition(const float* r, float* z, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < unknowns(n)) {
        z[i] = r[i] / diagonal(i, n);
    }
}

// Sensors 0, 1 and 2 along an axis stand at the nodes nearest to 3, 8 and 13 sixteenths of the side.
__device__ int sensor_node(int k, int n) {
    return ((3 + 5 * k) * (n + 1) + 8) / 16 - 1;
}

// Launched with 9 sensors x 4 plates. Writes one time step's rows of the matrix J.
__global__ void sense(const float* temperature, float* responses, int n, int time) {
    int sensor = threadIdx.x / 4, plate = threadIdx.x % 4;
    int i = (plate * n + sensor_node(sensor / 3, n)) * n + sensor_node(sensor % 3, n);
    responses[36 * time + threadIdx.x] = temperature[i];
}

// Launched with a thread for each entry of the 4 x 5 system (J'J + lambda I | J'y), which it solves.
__global__ void recover(const float* responses, const float* readings, float* powers, int rows,
                        float lambda) {
    __shared__ float system[4][5];
    int i = threadIdx.x / 5, j = threadIdx.x % 5;
    float entry = i == j ? lambda : 0.0f;
    for (int row = 0; row < rows; row++) {
        entry += responses[4 * row + i] * (j < 4 ? responses[4 * row + j] : readings[row]);
    }
    for (int pivot = 0; pivot < 4; pivot++) {
        system[i][j] = entry;
        __syncthreads();
        float scaled = system[pivot][j] / system[pivot][pivot];
        entry = i == pivot ? scaled : entry - system[i][pivot] * scaled;
        __syncthreads();
    }
    if (j == 4) {
        powers[i] = entry;
    }
}

// For the picture: the plate with all four heaters at these powers.
__global__ void draw_plate(const float* temperature, const float* powers, float* plate, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n * n) {
        float sum = 0.0f;
        for (int heater = 0; heater < 4; heater++) {
            sum += powers[heater] * temperature[heater * n * n + i];
        }
        plate[i] = sum;
    }
}
