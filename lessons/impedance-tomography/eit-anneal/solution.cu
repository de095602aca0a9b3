#define BLOCK 128
#define PATTERNS 16
#define SLICE 32

// Gives each of a block's threads the sum of all their values. The whole block must call it.
__device__ float block_sum(float value, float* slots, int threads) {
    int t = threadIdx.x;
    slots[t] = value;
    __syncthreads();
    for (int stride = threads / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            slots[t] += slots[t + stride];
        }
        __syncthreads();
    }
    value = slots[0];
    __syncthreads();
    return value;
}

#define READINGS 112
#define TEAM 32         // threads of the one block that anneals
#define MOST_CELLS 2048

// One sweep: a proposal for each open cell. Cells below `closed` are not open yet.
__global__ void anneal(const int* neighbours, const float* slopes, const int* picks, const float2* draws,
                       float* sigma, float* misfit, float* costs, int cells, int closed, int number,
                       float temperature, float reach, float lambda) {
    __shared__ float current[MOST_CELLS];
    __shared__ float slots[TEAM];
    int t = threadIdx.x;
    for (int cell = t; cell < cells; cell += TEAM) {
        current[cell] = sigma[cell];
    }
    __syncthreads();

    for (int k = number * cells; k < (number + 1) * cells - closed; k++) {
        int cell = closed + picks[k] % (cells - closed);
        float2 draw = draws[k];
        float change = draw.x, chance = draw.y;
        // BEGIN SOLUTION: Price the proposal together. If it is accepted, update current and misfit.
        float old = current[cell];
        float proposed = fminf(fmaxf(old + reach * change, 0.1f), 10.0f);
        float delta = proposed - old;

        float roughening = 0.0f;
        for (int side = 3 * cell; side < 3 * cell + 3; side++) {
            int other = neighbours[side];
            roughening += other == cell ? 0.0f : delta * (proposed + old - 2.0f * current[other]);
        }
        // Thread t owns the readings t, t + TEAM, and so on, so they need no barrier.
        float share = 0.0f;
        for (int m = t; m < READINGS; m += TEAM) {
            float shift = delta * slopes[cell * READINGS + m];
            share += shift * (2.0f * misfit[m] + shift);
        }
        float rise = block_sum(share, slots, TEAM) + lambda * roughening;

        // All have the same numbers, so all decide alike.
        if (chance < expf(fminf(-rise / temperature, 0.0f))) {
            for (int m = t; m < READINGS; m += TEAM) {
                misfit[m] += delta * slopes[cell * READINGS + m];
            }
            if (t == 0) {
                current[cell] = proposed;
            }
        }
        __syncthreads();  // The next proposal may read this cell.
        // END SOLUTION
    }

    float cost = 0.0f;
    for (int m = t; m < READINGS; m += TEAM) {
        cost += misfit[m] * misfit[m];
    }
    for (int cell = t; cell < cells; cell += TEAM) {
        sigma[cell] = current[cell];
        for (int side = 3 * cell; side < 3 * cell + 3; side++) {
            float jump = current[cell] - current[neighbours[side]];
            cost += 0.5f * lambda * jump * jump;  // Each edge is met from both of its cells.
        }
    }
    cost = block_sum(cost, slots, TEAM);
    if (t == 0) {
        costs[number] = cost;
    }
}

// ---- The rest of the algorithm is given. ----

// The matrix for these conductivities. Each entry lies along two triangles' sides, or one and -1.
__global__ void assemble(const int* row_starts, const int* sides, const float* couplings,
                         const float* sigma, float* row_values, float* diagonal, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row >= n) {
        return;
    }
    float total = 0.0f;
    for (int k = row_starts[row]; k < row_starts[row + 1]; k++) {
        int a = sides[2 * k], b = sides[2 * k + 1];
        float conductance = sigma[a / 3] * couplings[a] + (b < 0 ? 0.0f : sigma[b / 3] * couplings[b]);
        row_values[k] = -conductance;
        total += conductance;
    }
    diagonal[row] = total > 0.0f ? total : 1.0f;  // The grounded centre has no entries.
}

// A block for each cell, and a thread for each reading: the reading's misfit, and its slope by that cell.
__global__ void linearise(const int* electrodes, const int* triangles, const float* couplings,
                          const float* potentials, const float* measured, float* slopes, float* misfit,
                          int n) {
    int cell = blockIdx.x, m = threadIdx.x;
    int pair = (m + 2 + m / PATTERNS) % PATTERNS;
    int driven = m % PATTERNS * n, sensed = pair * n;
    float slope = 0.0f;
    for (int k = 0; k < 3; k++) {
        int a = triangles[3 * cell + (k + 1) % 3], b = triangles[3 * cell + (k + 2) % 3];
        slope -= couplings[3 * cell + k] * (potentials[driven + a] - potentials[driven + b])
                                         * (potentials[sensed + a] - potentials[sensed + b]);
    }
    slopes[cell * READINGS + m] = slope / measured[m];
    if (cell == 0) {
        int plus = electrodes[pair], minus = electrodes[(pair + 1) % PATTERNS];
        misfit[m] = (potentials[driven + plus] - potentials[driven + minus]) / measured[m] - 1.0f;
    }
}

// Copies the rows into slices. Slice s has the places from starts[s] up to starts[s + 1].
__global__ void pack(const int* starts, const int* row_starts, const int* row_columns,
                     const float* row_values, int* columns, float* values, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    if (row < n) {
        int entry = row_starts[row], row_end = row_starts[row + 1];
        int end = starts[row / SLICE + 1];
        for (int k = starts[row / SLICE] + row % SLICE; k < end; k += SLICE, entry++) {
            // Padding names the row itself, which is safe to read and adds nothing.
            columns[k] = entry < row_end ? row_columns[entry] : row;
            values[k] = entry < row_end ? row_values[entry] : 0.0f;
        }
    }
}

// q = K p. Launched with a thread for each row along x, and a block for each pattern along y.
__global__ void multiply(const int* starts, const int* columns, const float* values, const float* diagonal,
                         const float* p, float* q, int n) {
    int row = blockIdx.x * BLOCK + threadIdx.x;
    int base = blockIdx.y * n;
    if (row < n) {
        float sum = diagonal[row] * p[base + row];
        int end = starts[row / SLICE + 1];
        for (int k = starts[row / SLICE] + row % SLICE; k < end; k += SLICE) {
            sum += values[k] * p[base + columns[k]];
        }
        q[base + row] = sum;
    }
}

// Solves the rows from `first` up to `end` for their own z, from those z whose index is below `known`.
// The threads begin at the start of the slice that holds row `first`.
__global__ void sweep(const int* starts, const int* columns, const float* values, const float* diagonal,
                      const float* r, float* z, int n, int first, int end, int known) {
    int row = first / SLICE * SLICE + blockIdx.x * BLOCK + threadIdx.x;
    int base = blockIdx.y * n;
    if (row >= first && row < end) {
        float rest = r[base + row];
        int slice_end = starts[row / SLICE + 1];
        for (int k = starts[row / SLICE] + row % SLICE; k < slice_end; k += SLICE) {
            int column = columns[k];
            if (column < known) {
                rest -= values[k] * z[base + column];
            }
        }
        z[base + row] = rest / diagonal[row];
    }
}

// above / below, or zero once the residual has vanished and that would be 0 / 0.
__device__ float ratio(float above, float below) {
    return below > 1e-30f ? above / below : 0.0f;
}

// The three kernels of conjugate gradients have a block for each pattern that is being solved. Block b has
// pattern first + b, and vector b of p, q, r and z. rz keeps every pattern's r.z of every iteration.

// r = currents - q, where q is K times the first guess.
__global__ void begin(const int* electrodes, const float* q, float* r, int n, int first) {
    int pattern = first + blockIdx.x, base = blockIdx.x * n;
    int inlet = electrodes[pattern], outlet = electrodes[(pattern + 1) % PATTERNS];
    for (int i = threadIdx.x; i < n; i += BLOCK) {
        r[base + i] = (i == inlet) - (i == outlet) - q[base + i];
    }
}

// p = z + beta p.
__global__ void turn(const float* r, const float* z, float* rz, float* p, int n, int first, int iteration) {
    __shared__ float slots[BLOCK];
    int slot = iteration * PATTERNS + first + blockIdx.x, base = blockIdx.x * n;
    float sum = 0.0f;
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        sum += r[i] * z[i];
    }
    sum = block_sum(sum, slots, BLOCK);
    if (threadIdx.x == 0) {
        rz[slot] = sum;
    }
    float beta = iteration > 0 ? ratio(sum, rz[slot - PATTERNS]) : 0.0f;
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        p[i] = iteration > 0 ? z[i] + beta * p[i] : z[i];
    }
}

// x += alpha p and r -= alpha q.
__global__ void descend(const float* p, const float* q, const float* rz, float* x, float* r, int n,
                        int first, int iteration) {
    __shared__ float slots[BLOCK];
    int slot = iteration * PATTERNS + first + blockIdx.x, base = blockIdx.x * n;
    float sum = 0.0f;
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        sum += p[i] * q[i];
    }
    float alpha = ratio(rz[slot], block_sum(sum, slots, BLOCK));
    for (int i = base + threadIdx.x; i < base + n; i += BLOCK) {
        x[first * n + i] += alpha * p[i];
        r[i] -= alpha * q[i];
    }
}
