// The map of the largest areas allowed has this many rows and columns.
#define MAP 64

// Kernels over the triangles are launched with work-groups of 256 work-items, enough to cover them.

// Compares the area with the limit at the centroid. The mesh covers a square whose side is cells.
bool is_too_large(const float2 p[3], __global const float* limits, int cells) {
    float area = 0.5f * ((p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x));
    int column = (int)(16.0f * (p[0].x + p[1].x + p[2].x)) * MAP / (48 * cells);
    int row = (int)(16.0f * (p[0].y + p[1].y + p[2].y)) * MAP / (48 * cells);
    return area > limits[row * MAP + column];
}

__kernel void mark(__global const int* sides, __global int* longest, __global int* flags,
                   __global const int* corners, __global const float* vertices, __global const float* limits,
                   int triangles, int cells) {
    int t = get_global_id(0);
    if (t >= triangles) {
        return;
    }
    float2 p[3];
    for (int k = 0; k < 3; k++) {
        p[k] = vload2(corners[3 * t + k], vertices);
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
        atomic_or(&flags[best_edge], 1);
    }
    // END SOLUTION
}

// Launched again and again, until it leaves changed[0] at zero.
__kernel void propagate(__global const int* sides, __global const int* longest, __global int* flags,
                        __global int* changed, int triangles) {
    int t = get_global_id(0);
    if (t >= triangles) {
        return;
    }
    // BEGIN SOLUTION: If any side is flagged, flag the longest. Set changed[0] if that is news.
    int k = longest[t];
    // Others are setting these flags, so reading them is atomic too.
    int second = atomic_or(&flags[sides[3 * t + (k + 1) % 3]], 0);
    int third = atomic_or(&flags[sides[3 * t + (k + 2) % 3]], 0);
    if ((second | third) != 0 && atomic_or(&flags[sides[3 * t + k]], 1) == 0) {
        atomic_or(changed, 1);
    }
    // END SOLUTION
}

__kernel void count_pieces(__global const int* sides, __global const int* flags, __global int* pieces,
                           int triangles) {
    int t = get_global_id(0);
    if (t < triangles) {
        pieces[t] = 1 + flags[sides[3 * t]] + flags[sides[3 * t + 1]] + flags[sides[3 * t + 2]];
    }
}
