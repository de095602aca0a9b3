#define TILE 64

// Launched with work-groups of TILE work-items, enough to cover the m targets.
__kernel void gauss_direct(__global const float* sources, __global const float* weights,
                           __global const float* targets, __global float* density, int n, int m, float h) {
    __local float tile_x[TILE];
    __local float tile_y[TILE];
    __local float tile_q[TILE];

    int t = get_local_id(0);
    int i = get_group_id(0) * TILE + t;
    // BEGIN SOLUTION: Sum over all n sources, and store density[i].
    // A work-item with no target stays, to load its share of every tile.
    float x = i < m ? targets[2 * i] : 0.0f;
    float y = i < m ? targets[2 * i + 1] : 0.0f;
    float scale = -1.0f / (h * h);
    float sum = 0.0f;

    for (int first = 0; first < n; first += TILE) {
        int s = first + t;
        tile_x[t] = s < n ? sources[2 * s] : 0.0f;
        tile_y[t] = s < n ? sources[2 * s + 1] : 0.0f;
        tile_q[t] = s < n ? weights[s] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int k = 0; k < TILE; k++) {
            float dx = x - tile_x[k];
            float dy = y - tile_y[k];
            sum += tile_q[k] * exp(scale * (dx * dx + dy * dy));
        }
        // Nobody may refill the tile while others read it.
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (i < m) {
        density[i] = sum;
    }
    // END SOLUTION
}
