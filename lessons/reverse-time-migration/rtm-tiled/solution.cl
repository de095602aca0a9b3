// The time step over the width of a cell: 2 ms / 10 m.
#define DT_OVER_H 0.0002f
// The stencil reaches this far along each axis.
#define RADIUS 4
// For one axis: the centre, then each distance from it.
__constant float WEIGHTS[RADIUS + 1] = {
    -205.0f / 72.0f, 8.0f / 5.0f, -1.0f / 5.0f, 8.0f / 315.0f, -1.0f / 560.0f,
};

// The pressure at any place: beyond the grid it is zero.
float at(__global const float* now, int x, int y, int width, int depth) {
    return x >= 0 && x < width && y >= 0 && y < depth ? now[y * width + x] : 0.0f;
}

// BEGIN SOLUTION: Constants for the tile can go here.
#define TILE 16
// A warp spans two rows. With 48 floats between them, they fall in different halves of the banks.
#define PITCH 48
// END SOLUTION

// Launched with work-groups of 16 x 16 work-items, enough to cover width x depth.
__kernel void wave_step(__global const float* before, __global const float* now,
                        __global float* next, __global const float* speed,
                        __global const float* damping, __global const float* traces, int width,
                        int depth, int survey_row, int t) {
    int x = get_global_id(0);
    int y = get_global_id(1);

    // BEGIN SOLUTION: Fill a tile of now, with its halo, and compute next from that.
    __local float tile[TILE + 2 * RADIUS][PITCH];
    int column = get_local_id(0) + RADIUS, row = get_local_id(1) + RADIUS;

    // Threads beyond the grid take part too: their zeros are their neighbours' halo.
    float here = at(now, x, y, width, depth);
    tile[row][column] = here;
    if (get_local_id(0) < RADIUS) {
        tile[row][column - RADIUS] = at(now, x - RADIUS, y, width, depth);
        tile[row][column + TILE] = at(now, x + TILE, y, width, depth);
    }
    if (get_local_id(1) < RADIUS) {
        tile[row - RADIUS][column] = at(now, x, y - RADIUS, width, depth);
        tile[row + TILE][column] = at(now, x, y + TILE, width, depth);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (x >= width || y >= depth) {
        return;
    }
    int i = y * width + x;
    float push = 2.0f * WEIGHTS[0] * here;
    for (int k = 1; k <= RADIUS; k++) {
        push += WEIGHTS[k] * (tile[row][column - k] + tile[row][column + k]
                            + tile[row - k][column] + tile[row + k][column]);
    }
    if (y == survey_row) {
        push += traces[t * width + x];
    }
    float courant = speed[i] * DT_OVER_H, d = damping[i];
    next[i] = d * (2.0f * here - d * before[i] + courant * courant * push);
    // END SOLUTION
}

// These two are launched with work-groups of 256 work-items, enough to cover the cells.
__kernel void keep(__global const float* wave, __global float* history, int cells, int t) {
    int i = get_global_id(0);
    if (i < cells) {
        history[t * cells + i] = wave[i];
    }
}

__kernel void correlate(__global const float* wave, __global const float* history,
                        __global float* image, int cells, int t) {
    int i = get_global_id(0);
    if (i < cells) {
        image[i] += history[t * cells + i] * wave[i];
    }
}
