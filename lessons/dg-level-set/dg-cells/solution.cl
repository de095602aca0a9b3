// A cell has m = k + 1 nodes along each side, and the square has side = n * m.
// The rows of the table `basis`, each of m floats. Row STIFFNESS + i belongs to node i.
enum { NODES, WEIGHTS, LOW, HIGH, STIFFNESS };

// The velocity along axis 0 (x) or 1 (y), at a place along that axis and across it.
float flow(int axis, float along, float across, float spin, float swirl) {
    float bump = along * (1.0f - along);
    float vortex = 128.0f * bump * bump * across * (1.0f - across) * (1.0f - 2.0f * across);
    return (2 * axis - 1) * (spin * (across - 0.5f) - swirl * vortex);
}

#define MAX_M 5

// Launched with work-groups of 8 x 8 work-items, enough to cover the n x n cells.
__kernel void stage(__global const float* phi, __global const float* basis,
                    __global const float* start, __global float* result, int n, int k, float dt,
                    float spin, float swirl, float keep) {
    int cell_x = get_global_id(0);
    int cell_y = get_global_id(1);
    if (cell_x >= n || cell_y >= n) {
        return;
    }
    int m = k + 1, side = n * m;
    float h = 1.0f / n;

    // BEGIN SOLUTION: Compute result at each of the cell's m x m nodes.
    float rate[MAX_M * MAX_M] = {0.0f};
    for (int axis = 0; axis < 2; axis++) {
        // One piece of code serves both axes, with the strides swapped.
        int cell = axis == 0 ? cell_x : cell_y, other = axis == 0 ? cell_y : cell_x;
        int stride = axis == 0 ? 1 : side, line_stride = axis == 0 ? side : 1;
        int before = (cell + n - 1) % n, after = (cell + 1) % n;

        for (int j = 0; j < m; j++) {
            __global const float* line = phi + (other * m + j) * line_stride;
            float across = (other + basis[NODES * m + j]) * h;
            float flux[MAX_M], below = 0.0f, own_low = 0.0f, own_high = 0.0f, above = 0.0f;
            for (int l = 0; l < m; l++) {
                float value = line[(cell * m + l) * stride];
                flux[l] = value * flow(axis, (cell + basis[NODES * m + l]) * h, across, spin, swirl);
                below += basis[HIGH * m + l] * line[(before * m + l) * stride];
                own_low += basis[LOW * m + l] * value;
                own_high += basis[HIGH * m + l] * value;
                above += basis[LOW * m + l] * line[(after * m + l) * stride];
            }
            float entering = flow(axis, cell * h, across, spin, swirl);
            float leaving = flow(axis, (cell + 1) * h, across, spin, swirl);
            entering *= entering > 0.0f ? below : own_low;
            leaving *= leaving > 0.0f ? own_high : above;

            for (int i = 0; i < m; i++) {
                float sum = (basis[LOW * m + i] * entering - basis[HIGH * m + i] * leaving)
                          / basis[WEIGHTS * m + i];
                for (int l = 0; l < m; l++) {
                    sum += basis[(STIFFNESS + i) * m + l] * flux[l];
                }
                rate[axis == 0 ? j * m + i : i * m + j] += sum * n;
            }
        }
    }
    for (int j = 0; j < m; j++) {
        for (int i = 0; i < m; i++) {
            int at = (cell_y * m + j) * side + cell_x * m + i;
            result[at] = keep * start[at] + (1.0f - keep) * (phi[at] + dt * rate[j * m + i]);
        }
    }
    // END SOLUTION
}

// For the application, on one block of 256 work-items: how far the area where phi > 0.5 is from `exact`.
__kernel void measure(__global const float* phi, __global const float* basis,
                      __global float* area_error, int n, int k, int slot, float exact) {
    __local float parts[256];
    int m = k + 1, side = n * m;
    float area = 0.0f;
    for (int at = get_local_id(0); at < side * side; at += 256) {
        area += phi[at] > 0.5f ? basis[WEIGHTS * m + at % m] * basis[WEIGHTS * m + at / side % m] : 0.0f;
    }
    parts[get_local_id(0)] = area;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        for (int other = 1; other < 256; other++) {
            area += parts[other];
        }
        area_error[slot] = 100.0f * (area / (n * n * exact) - 1.0f);
    }
}
