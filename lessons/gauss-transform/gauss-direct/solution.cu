#define TILE 64

// Launched with blocks of TILE threads, enough to cover the m targets.
__global__ void gauss_direct(const float* sources, const float* weights, const float* targets,
                             float* density, int n, int m, float h) {
    __shared__ float tile_x[TILE];
    __shared__ float tile_y[TILE];
    __shared__ float tile_q[TILE];

    int t = threadIdx.x;
    int i = blockIdx.x * TILE + t;
    // BEGIN SOLUTION: Sum over all n sources, and store density[i].
    // A thread with no target stays, to load its share of every tile.
    float x = i < m ? targets[2 * i] : 0.0f;
    float y = i < m ? targets[2 * i + 1] : 0.0f;
    float scale = -1.0f / (h * h);
    float sum = 0.0f;

    for (int first = 0; first < n; first += TILE) {
        int s = first + t;
        tile_x[t] = s < n ? sources[2 * s] : 0.0f;
        tile_y[t] = s < n ? sources[2 * s + 1] : 0.0f;
        tile_q[t] = s < n ? weights[s] : 0.0f;
        __syncthreads();

        for (int k = 0; k < TILE; k++) {
            float dx = x - tile_x[k];
            float dy = y - tile_y[k];
            sum += tile_q[k] * expf(scale * (dx * dx + dy * dy));
        }
        // Nobody may refill the tile while others read it.
        __syncthreads();
    }

    if (i < m) {
        density[i] = sum;
    }
    // END SOLUTION
}
