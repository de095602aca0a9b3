#define BLOCK 256
// The map of the largest areas allowed has this many rows and columns.
#define MAP 64

// Kernels over the triangles are launched with blocks of BLOCK threads, enough to cover them.

__device__ float2 vertex_at(const float* vertices, int number) {
    return make_float2(vertices[2 * number], vertices[2 * number + 1]);
}

// Compares the area with the limit at the centroid. The mesh covers a square whose side is cells.
__device__ bool is_too_large(const float2 p[3], const float* limits, int cells) {
    float area = 0.5f * ((p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x));
    int column = int(16.0f * (p[0].x + p[1].x + p[2].x)) * MAP / (48 * cells);
    int row = int(16.0f * (p[0].y + p[1].y + p[2].y)) * MAP / (48 * cells);
    return area > limits[row * MAP + column];
}

__global__ void mark(const int* sides, int* longest, int* flags, const int* corners, const float* vertices,
                     const float* limits, int triangles, int cells) {
    int t = blockIdx.x * BLOCK + threadIdx.x;
    if (t >= triangles) {
        return;
    }
    float2 p[3];
    for (int k = 0; k < 3; k++) {
        p[k] = vertex_at(vertices, corners[3 * t + k]);
    }
    int best = 0;
    int best_edge = 0;
    float best_square = -1.0f;
    for (int k = 0; k < 3; k++) {
        float dx = p[(k + 1) % 3].x - p[k].x;
        float dy = p[(k + 1) % 3].y - p[k].y;
        float square = dx * dx + dy * dy;
        int edge = sides[3 * t + k];
        if (square > best_square || (square == best_square && edge < best_edge)) {
            best = k;
            best_edge = edge;
            best_square = square;
        }
    }
    longest[t] = best;
    if (is_too_large(p, limits, cells)) {
        atomicOr(&flags[best_edge], 1);
    }
}

// Launched again and again, until it leaves changed[0] at zero.
__global__ void propagate(const int* sides, const int* longest, int* flags, int* changed, int triangles) {
    int t = blockIdx.x * BLOCK + threadIdx.x;
    if (t >= triangles) {
        return;
    }
    int k = longest[t];
    // Others are setting these flags, so reading them is atomic too.
    int second = atomicOr(&flags[sides[3 * t + (k + 1) % 3]], 0);
    int third = atomicOr(&flags[sides[3 * t + (k + 2) % 3]], 0);
    if ((second | third) != 0 && atomicOr(&flags[sides[3 * t + k]], 1) == 0) {
        atomicOr(changed, 1);
    }
}

__global__ void count_pieces(const int* sides, const int* flags, int* pieces, int triangles) {
    int t = blockIdx.x * BLOCK + threadIdx.x;
    if (t < triangles) {
        pieces[t] = 1 + flags[sides[3 * t]] + flags[sides[3 * t + 1]] + flags[sides[3 * t + 2]];
    }
}

// The sum of the values of all the block's threads up to and including this one. Every thread must call it.
__device__ int block_scan(int value) {
    __shared__ int sums[BLOCK];
    int t = threadIdx.x;
    for (int reach = 1; reach < BLOCK; reach *= 2) {
        sums[t] = value;
        __syncthreads();
        value += t >= reach ? sums[t - reach] : 0;
        __syncthreads();
    }
    return value;
}

// A scan of n values has n + 1 results: the sum before each value, and then the total.
// First, each block scans its own run. Launched with enough blocks to cover n + 1.
__global__ void scan_runs(const int* values, int* scanned, int* totals, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Store the sum of the run's values before i, and the run's total.
    int value = i < n ? values[i] : 0;
    int through = block_scan(value);
    if (i <= n) {
        scanned[i] = through - value;
    }
    if (threadIdx.x == BLOCK - 1) {
        totals[blockIdx.x] = through;
    }
    // END SOLUTION
}

// Then one block turns each run's total into the sum of all the runs before it.
__global__ void scan_totals(int* totals, int runs) {
    int share = (runs + BLOCK - 1) / BLOCK;
    int first = threadIdx.x * share;
    int end = min(first + share, runs);
    int own = 0;
    for (int run = first; run < end; run++) {
        own += totals[run];
    }
    int before = block_scan(own) - own;
    for (int run = first; run < end; run++) {
        int total = totals[run];
        totals[run] = before;
        before += total;
    }
}

// Last, with the same blocks as scan_runs, that sum is added to each of the run's results.
__global__ void add_totals(const int* totals, int* scanned, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    // BEGIN SOLUTION: Finish scanned[i].
    if (i <= n) {
        scanned[i] += totals[blockIdx.x];
    }
    // END SOLUTION
}

// ranks is the scan of the flags.
__device__ bool is_flagged(const int* ranks, int edge) {
    return ranks[edge + 1] > ranks[edge];
}

// Both triangles of an edge store its midpoint. That is no race, since they store the same bits.
__global__ void place_midpoints(const int* sides, const int* ranks, float* vertices, const int* corners,
                                int triangles, int old_vertices) {
    int t = blockIdx.x * BLOCK + threadIdx.x;
    for (int k = 0; k < 3 && t < triangles; k++) {
        int edge = sides[3 * t + k];
        if (is_flagged(ranks, edge)) {
            float2 from = vertex_at(vertices, corners[3 * t + k]);
            float2 to = vertex_at(vertices, corners[3 * t + (k + 1) % 3]);
            int middle = old_vertices + ranks[edge];
            vertices[2 * middle] = 0.5f * (from.x + to.x);
            vertices[2 * middle + 1] = 0.5f * (from.y + to.y);
        }
    }
}

__device__ void store_row(int* table, int row, int first, int second, int third) {
    table[3 * row] = first;
    table[3 * row + 1] = second;
    table[3 * row + 2] = third;
}

// Corners, and the edges between them.
struct Triangle {
    int a, b, c;
    int ab, bc, ca;
};

// Triangle t, turned so that its side k is ab.
__device__ Triangle load(const int* corners, const int* sides, int t, int k) {
    int first = 3 * t + k;
    int second = 3 * t + (k + 1) % 3;
    int third = 3 * t + (k + 2) % 3;
    return {corners[first], corners[second], corners[third], sides[first], sides[second], sides[third]};
}

__device__ void store(int* corners, int* sides, int row, Triangle piece) {
    store_row(corners, row, piece.a, piece.b, piece.c);
    store_row(sides, row, piece.ab, piece.bc, piece.ca);
}

// Half 0 or 1 of a cut from the middle of ab to c. The cut gets the edge number cut.
// The half's own ab is one of the parent's other two edges.
__device__ Triangle half_of(Triangle parent, int half, int cut, const int* ranks, int old_vertices,
                            int old_edges) {
    int m = old_vertices + ranks[parent.ab];
    int new_edge = old_edges + ranks[parent.ab];
    // Both neighbours agree: the part at the lower vertex number keeps the edge's number.
    int am = parent.a < parent.b ? parent.ab : new_edge;
    int mb = parent.a < parent.b ? new_edge : parent.ab;
    return half == 0 ? Triangle{parent.c, parent.a, m, parent.ca, am, cut}
                     : Triangle{parent.b, parent.c, m, parent.bc, cut, mb};
}

// firsts is the scan of the pieces.
__global__ void emit(const int* sides, const int* longest, const int* ranks, const int* corners,
                     const int* firsts, int* new_corners, int* new_sides, int triangles, int old_vertices,
                     int old_edges) {
    int t = blockIdx.x * BLOCK + threadIdx.x;
    if (t >= triangles) {
        return;
    }
    // BEGIN SOLUTION: Store this triangle's pieces, in order, in the rows that the scan gives it.
    int row = firsts[t];
    Triangle parent = load(corners, sides, t, longest[t]);
    if (!is_flagged(ranks, parent.ab)) {
        store(new_corners, new_sides, row, load(corners, sides, t, 0));
        return;
    }

    // Each extra piece before this triangle has brought one cut.
    int first_cut = old_edges + ranks[old_edges] + firsts[t] - t;
    int cut = first_cut;
    for (int half = 0; half < 2; half++) {
        Triangle child = half_of(parent, half, first_cut, ranks, old_vertices, old_edges);
        if (is_flagged(ranks, child.ab)) {
            cut++;
            store(new_corners, new_sides, row++, half_of(child, 0, cut, ranks, old_vertices, old_edges));
            store(new_corners, new_sides, row++, half_of(child, 1, cut, ranks, old_vertices, old_edges));
        } else {
            store(new_corners, new_sides, row++, child);
        }
    }
    // END SOLUTION
}
