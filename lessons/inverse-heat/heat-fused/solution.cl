/* HOST SCRIPT
let blocks = ceil_div(4 * n * n, 128);
zero(temperature);
zero(rz);

for time in 0..steps {
    // Every dot product has a slot of its own in `rz` or `pq`.
    let first = time * (iterations + 1);
    launch("begin_step", blocks, 128, [temperature, r, n]);
    launch("precondition", blocks, 128, [r, p, n]);
    launch("dot_blocks", blocks, 128, [r, p, partials, n]);
    launch("dot_finish", 1, 128, [partials, rz, blocks, first]);

    for slot in first..first + iterations {
        // BEGIN SOLUTION: One iteration in five launches. The new r.z belongs in rz[slot + 1].
        launch("multiply_dot", blocks, 128, [p, q, partials, n]);
        launch("dot_finish", 1, 128, [partials, pq, blocks, slot]);
        launch("descend_dot", blocks, 128, [p, q, rz, pq, temperature, r, partials, n, slot]);
        launch("dot_finish", 1, 128, [partials, rz, blocks, slot + 1]);
        launch("turn", blocks, 128, [r, rz, p, n, slot]);
        // END SOLUTION
    }

    launch("sense", 1, 36, [temperature, responses, n, time]);
    if animate == 1 || time == steps - 1 {
        launch("recover", 1, 20, [responses, readings, powers, 9 * (time + 1), lambda]);
        launch("draw_plate", ceil_div(n * n, 128), 128, [temperature, powers, plate, n]);
        frame();
    }
}
*/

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
    int column = i % n, row = i / n % n;
    float here = v[i];
    loss += here - (column > 0 ? v[i - 1] : 0.0f);
    loss += here - (column < n - 1 ? v[i + 1] : 0.0f);
    loss += here - (row > 0 ? v[i - n] : 0.0f);
    loss += here - (row < n - 1 ? v[i + n] : 0.0f);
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

// above / below, or zero once the residual has vanished and that would be 0 / 0.
float ratio(float above, float below) {
    return below > 1e-30f ? above / below : 0.0f;
}

// q = A p. Each work-group also writes its share of p.q to its own element of partials.
__kernel void multiply_dot(__global const float* p, __global float* q, __global float* partials,
                           int n) {
    __local float slots[BLOCK];
    int i = get_global_id(0);
    // BEGIN SOLUTION: Compute q[i], and add up the work-group's p[i] * q[i].
    float term = 0.0f;
    if (i < unknowns(n)) {
        float direction = p[i];
        float product = capacity(i, n) * direction + conduction(p, i, n);
        q[i] = product;
        term = direction * product;
    }
    float pq_share = block_sum(term, slots);
    if (get_local_id(0) == 0) {
        partials[get_group_id(0)] = pq_share;
    }
    // END SOLUTION
}

// x += alpha p and r -= alpha q, with alpha from rz[slot] and pq[slot]. Each work-group also writes its share of
// the new r.z to its own element of partials.
__kernel void descend_dot(__global const float* p, __global const float* q, __global const float* rz,
                          __global const float* pq, __global float* x, __global float* r,
                          __global float* partials, int n, int slot) {
    __local float slots[BLOCK];
    int i = get_global_id(0);
    // BEGIN SOLUTION: Update x[i] and r[i], and add up the work-group's r[i] * z[i].
    float term = 0.0f;
    if (i < unknowns(n)) {
        float alpha = ratio(rz[slot], pq[slot]);
        float residual = r[i] - alpha * q[i];
        x[i] += alpha * p[i];
        r[i] = residual;
        term = residual * residual / diagonal(i, n);
    }
    float rz_share = block_sum(term, slots);
    if (get_local_id(0) == 0) {
        partials[get_group_id(0)] = rz_share;
    }
    // END SOLUTION
}

// p = z + beta p, with z worked out from r. The old r.z is rz[slot], and the new one rz[slot + 1].
__kernel void turn(__global const float* r, __global const float* rz, __global float* p, int n,
                   int slot) {
    int i = get_global_id(0);
    // BEGIN SOLUTION: Update p[i].
    if (i < unknowns(n)) {
        p[i] = r[i] / diagonal(i, n) + ratio(rz[slot + 1], rz[slot]) * p[i];
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

// Each work-group writes its share of the dot product to its own element of partials.
__kernel void dot_blocks(__global const float* a, __global const float* b, __global float* partials,
                         int n) {
    __local float slots[BLOCK];
    int i = get_global_id(0);
    float sum = block_sum(i < unknowns(n) ? a[i] * b[i] : 0.0f, slots);
    if (get_local_id(0) == 0) {
        partials[get_group_id(0)] = sum;
    }
}

// Launched as one work-group. Writes the sum of `count` partials to sums[slot].
__kernel void dot_finish(__global const float* partials, __global float* sums, int count, int slot) {
    __local float slots[BLOCK];
    int t = get_local_id(0);
    float sum = 0.0f;
    for (int k = t; k < count; k += BLOCK) {
        sum += partials[k];
    }
    sum = block_sum(sum, slots);
    if (t == 0) {
        sums[slot] = sum;
    }
}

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
