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
    // BEGIN SOLUTION: Store the longest side in longest[t]. If the triangle is too large, flag that edge.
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
    // END SOLUTION
}

// Launched again and again, until it leaves changed[0] at zero.
__global__ void propagate(const int* sides, const int* longest, int* flags, int* changed, int triangles) {
    int t = blockIdx.x * BLOCK + threadIdx.x;
    if (t >= triangles) {
        return;
    }
    // BEGIN SOLUTION: If any side is flagged, flag the longest. Set changed[0] if that is news.
    int k = longest[t];
    // Others are setting these flags, so reading them is atomic too.
    int second = atomicOr(&flags[sides[3 * t + (k + 1) % 3]], 0);
    int third = atomicOr(&flags[sides[3 * t + (k + 2) % 3]], 0);
    if ((second | third) != 0 && atomicOr(&flags[sides[3 * t + k]], 1) == 0) {
        atomicOr(changed, 1);
    }
    // END SOLUTION
}

__global__ void count_pieces(const int* sides, const int* flags, int* pieces, int triangles) {
    int t = blockIdx.x * BLOCK + threadIdx.x;
    if (t < triangles) {
        pieces[t] = 1 + flags[sides[3 * t]] + flags[sides[3 * t + 1]] + flags[sides[3 * t + 2]];
    }
}
