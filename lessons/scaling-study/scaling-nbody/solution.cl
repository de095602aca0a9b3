#define TILE 64
#define SOFTENING 0.01f

// Star i is at (positions[2 * i], positions[2 * i + 1]). Accelerations and velocities are laid out alike.
// Launched with work-groups of TILE work-items, and at least n work-items in all.
__kernel void attract(__global const float* positions, __global const float* masses,
                      __global float* accelerations, int n) {
    __local float tile_x[TILE];
    __local float tile_y[TILE];
    __local float tile_mass[TILE];

    int t = get_local_id(0);
    int i = get_group_id(0) * TILE + t;
    // BEGIN SOLUTION: Sum the pulls on star i, taking the others TILE at a time through local memory.
    float x = i < n ? positions[2 * i] : 0.0f;
    float y = i < n ? positions[2 * i + 1] : 0.0f;
    float ax = 0.0f;
    float ay = 0.0f;
    for (int base = 0; base < n; base += TILE) {
        // A star with no mass pulls on nothing, so the last tile needs no shorter loop.
        int j = base + t;
        tile_x[t] = j < n ? positions[2 * j] : 0.0f;
        tile_y[t] = j < n ? positions[2 * j + 1] : 0.0f;
        tile_mass[t] = j < n ? masses[j] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int k = 0; k < TILE; k++) {
            float dx = tile_x[k] - x;
            float dy = tile_y[k] - y;
            float inverse = rsqrt(SOFTENING + dx * dx + dy * dy);
            float pull = tile_mass[k] * inverse * inverse * inverse;
            ax += pull * dx;
            ay += pull * dy;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (i < n) {
        accelerations[2 * i] = ax;
        accelerations[2 * i + 1] = ay;
    }
    // END SOLUTION
}

// Launched with a work-item for each of the count coordinates.
__kernel void advance(__global const float* accelerations, __global float* velocities,
                      __global float* positions, int count, float dt) {
    int i = get_global_id(0);
    if (i < count) {
        velocities[i] += dt * accelerations[i];
        positions[i] += dt * velocities[i];
    }
}
