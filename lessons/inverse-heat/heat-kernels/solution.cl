#define BLOCK 128
#define TIME_STEP 0.01f

// A vector holds four plates of n x n nodes, one after another and row by row.
int unknowns(int n) {
    return 4 * n * n;
}

// The heat capacity c at node i.
float capacity(int i, int n) {
    return 2 * (i % n + 1) > n + 1 ? 100.0f : 1.0f;
}

// The time step over the squared spacing of the nodes.
float coupling(int n) {
    return TIME_STEP * (n + 1) * (n + 1);
}

// The matrix's diagonal at node i.
float diagonal(int i, int n) {
    return capacity(i, n) + 4.0f * coupling(n);
}

// Element i of dt L v: the heat that node i loses to its neighbours in one step.
float conduction(__global const float* v, int i, int n) {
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

// Gives work-item 0 the sum of all work-items' values. The whole work-group must call it.
float block_sum(float value, __local float* slots) {
    int t = get_local_id(0);
    slots[t] = value;
    for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < stride) {
            value += slots[t + stride];
            slots[t] = value;
        }
    }
    return value;
}

// q = A v. Like the other vector kernels, it is launched with enough work-groups for one work-item per unknown.
__kernel void multiply(__global const float* v, __global float* q, int n) {
    int i = get_global_id(0);
    // BEGIN SOLUTION: Compute q[i].
    if (i < unknowns(n)) {
        q[i] = capacity(i, n) * v[i] + conduction(v, i, n);
    }
    // END SOLUTION
}

// y = a x + b y.
__kernel void combine(__global const float* x, __global float* y, int n, float a, float b) {
    int i = get_global_id(0);
    // BEGIN SOLUTION: Update y[i].
    if (i < unknowns(n)) {
        y[i] = a * x[i] + b * y[i];
    }
    // END SOLUTION
}

// Each work-group writes its share of the dot product to its own element of partials.
__kernel void dot_blocks(__global const float* a, __global const float* b, __global float* partials,
                         int n) {
    __local float slots[BLOCK];
    int i = get_global_id(0);
    // BEGIN SOLUTION: Add up this work-group's products.
    float sum = block_sum(i < unknowns(n) ? a[i] * b[i] : 0.0f, slots);
    if (get_local_id(0) == 0) {
        partials[get_group_id(0)] = sum;
    }
    // END SOLUTION
}

// Launched as one work-group. Writes the sum of `count` partials to sums[slot].
__kernel void dot_finish(__global const float* partials, __global float* sums, int count, int slot) {
    __local float slots[BLOCK];
    int t = get_local_id(0);
    // BEGIN SOLUTION: Add up the partials. There may be more of them than work-items.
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
__kernel void begin_step(__global const float* temperature, __global float* r, int n) {
    int i = get_global_id(0);
    if (i < unknowns(n)) {
        int plate = i / (n * n);
        float dx = (i % n + 1.0f) / (n + 1) - (0.25f + 0.5f * (plate % 2));
        float dy = (i / n % n + 1.0f) / (n + 1) - (0.25f + 0.5f * (plate / 2));
        r[i] = TIME_STEP * exp(-100.0f * (dx * dx + dy * dy)) - conduction(temperature, i, n);
    }
}

// z = r / diagonal.
__kernel void precondition(__global const float* r, __global float* z, int n) {
    int i = get_global_id(0);
    if (i < unknowns(n)) {
        z[i] = r[i] / diagonal(i, n);
    }
}

// Sensors 0, 1 and 2 along an axis stand at the nodes nearest to 3, 8 and 13 sixteenths of the side.
int sensor_node(int k, int n) {
    return ((3 + 5 * k) * (n + 1) + 8) / 16 - 1;
}

// Launched with 9 sensors x 4 plates. Writes one time step's rows of the matrix J.
__kernel void sense(__global const float* temperature, __global float* responses, int n, int time) {
    int sensor = get_local_id(0) / 4, plate = get_local_id(0) % 4;
    int i = (plate * n + sensor_node(sensor / 3, n)) * n + sensor_node(sensor % 3, n);
    responses[36 * time + get_local_id(0)] = temperature[i];
}

// Launched with a work-item for each entry of the 4 x 5 system (J'J + lambda I | J'y), which it solves.
__kernel void recover(__global const float* responses, __global const float* readings,
                      __global float* powers, int rows, float lambda) {
    __local float system[4][5];
    int i = get_local_id(0) / 5, j = get_local_id(0) % 5;
    float entry = i == j ? lambda : 0.0f;
    for (int row = 0; row < rows; row++) {
        entry += responses[4 * row + i] * (j < 4 ? responses[4 * row + j] : readings[row]);
    }
    for (int pivot = 0; pivot < 4; pivot++) {
        system[i][j] = entry;
        barrier(CLK_LOCAL_MEM_FENCE);
        float scaled = system[pivot][j] / system[pivot][pivot];
        entry = i == pivot ? scaled : entry - system[i][pivot] * scaled;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (j == 4) {
        powers[i] = entry;
    }
}

// For the picture: the plate with all four heaters at these powers.
__kernel void draw_plate(__global const float* temperature, __global const float* powers,
                         __global float* plate, int n) {
    int i = get_global_id(0);
    if (i < n * n) {
        float sum = 0.0f;
        for (int heater = 0; heater < 4; heater++) {
            sum += powers[heater] * temperature[heater * n * n + i];
        }
        plate[i] = sum;
    }
}
