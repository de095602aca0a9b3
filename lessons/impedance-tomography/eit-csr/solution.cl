#define BLOCK 128
#define PATTERNS 16

// q = K p. Launched with enough work-groups for one work-item per row.
__kernel void multiply(__global const int* starts, __global const int* columns,
                       __global const float* values, __global const float* diagonal,
                       __global const float* p, __global float* q, int n) {
    int row = get_global_id(0);
    // BEGIN SOLUTION: Compute q[row].
    if (row < n) {
        float sum = diagonal[row] * p[row];
        int end = starts[row + 1];
        for (int k = starts[row]; k < end; k++) {
            sum += values[k] * p[columns[k]];
        }
        q[row] = sum;
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

// z = r / diagonal.
__kernel void precondition(__global const float* diagonal, __global const float* r, __global float* z,
                           int n) {
    int row = get_global_id(0);
    if (row < n) {
        z[row] = r[row] / diagonal[row];
    }
}

// Gives each of a work-group's work-items the sum of all their values. The whole work-group must call it.
float block_sum(float value, __local float* slots, int count) {
    int t = get_local_id(0);
    slots[t] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = count / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            slots[t] += slots[t + stride];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    value = slots[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

// above / below, or zero once the residual has vanished and that would be 0 / 0.
float ratio(float above, float below) {
    return below > 1e-30f ? above / below : 0.0f;
}

// The three kernels of conjugate gradients have a work-group for each pattern that is being solved. Block b has
// pattern first + b, and vector b of p, q, r and z. rz keeps every pattern's r.z of every iteration.

// r = currents - q, where q is K times the first guess.
__kernel void begin(__global const int* electrodes, __global const float* q, __global float* r, int n,
                    int first) {
    int pattern = first + get_group_id(0), base = get_group_id(0) * n;
    int inlet = electrodes[pattern], outlet = electrodes[(pattern + 1) % PATTERNS];
    for (int i = get_local_id(0); i < n; i += BLOCK) {
        r[base + i] = (i == inlet) - (i == outlet) - q[base + i];
    }
}

// p = z + beta p.
__kernel void turn(__global const float* r, __global const float* z, __global float* rz,
                   __global float* p, int n, int first, int iteration) {
    __local float slots[BLOCK];
    int slot = iteration * PATTERNS + first + get_group_id(0), base = get_group_id(0) * n;
    float sum = 0.0f;
    for (int i = base + get_local_id(0); i < base + n; i += BLOCK) {
        sum += r[i] * z[i];
    }
    sum = block_sum(sum, slots, BLOCK);
    if (get_local_id(0) == 0) {
        rz[slot] = sum;
    }
    float beta = iteration > 0 ? ratio(sum, rz[slot - PATTERNS]) : 0.0f;
    for (int i = base + get_local_id(0); i < base + n; i += BLOCK) {
        p[i] = iteration > 0 ? z[i] + beta * p[i] : z[i];
    }
}

// x += alpha p and r -= alpha q.
__kernel void descend(__global const float* p, __global const float* q, __global const float* rz,
                      __global float* x, __global float* r, int n, int first, int iteration) {
    __local float slots[BLOCK];
    int slot = iteration * PATTERNS + first + get_group_id(0), base = get_group_id(0) * n;
    float sum = 0.0f;
    for (int i = base + get_local_id(0); i < base + n; i += BLOCK) {
        sum += p[i] * q[i];
    }
    float alpha = ratio(rz[slot], block_sum(sum, slots, BLOCK));
    for (int i = base + get_local_id(0); i < base + n; i += BLOCK) {
        x[first * n + i] += alpha * p[i];
        r[i] -= alpha * q[i];
    }
}

// For the picture: the potentials of pattern 0.
__kernel void show(__global const float* potentials, __global float* shown, int n) {
    int row = get_global_id(0);
    if (row < n) {
        shown[row] = potentials[row];
    }
}
