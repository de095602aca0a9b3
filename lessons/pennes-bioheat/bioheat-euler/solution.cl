// The tissues, and a table for each of their properties, in SI units.
enum { SKIN, FAT, MUSCLE, TUMOUR };
__constant float CONDUCTIVITY[4] = {0.40f, 0.21f, 0.45f, 0.55f};
__constant float HEAT_CAPACITY[4] = {4.32e6f, 2.5e6f, 3.8e6f, 4.2e6f};
__constant float METABOLISM[4] = {420.0f, 420.0f, 420.0f, 4200.0f};
__constant float PERFUSION[4] = {0.5f, 0.505f, 1.879f, 0.758f};

// The side of the cube, in metres.
#define SIDE 0.08f

// BEGIN SOLUTION: Helper functions can go here.
// The conductivity of the face between two cells: the harmonic mean of theirs.
float face(float k, float other) { return 2.0f * k * other / (k + other); }

// The heat that the six faces let in, in watts per cubic metre.
float conduction(__global const float* temperature, __global const int* tissue, int x, int y,
                 int z, int n) {
    int i = (z * n + y) * n + x;
    float here = temperature[i], k = CONDUCTIVITY[tissue[i]];
    // At a face of the cube the neighbour is the cell itself, so that no heat flows.
    int neighbours[6] = {
        i - (x > 0), i + (x < n - 1),
        i - (y > 0) * n, i + (y < n - 1) * n,
        i - (z > 0) * n * n, i + (z < n - 1) * n * n,
    };
    // But beyond x = 0 lies the rest of the body.
    float sum = x == 0 ? k * (37.0f - here) : 0.0f;
    for (int side = 0; side < 6; side++) {
        int j = neighbours[side];
        sum += face(k, CONDUCTIVITY[tissue[j]]) * (temperature[j] - here);
    }
    float h = SIDE / n;
    return sum / (h * h);
}
// END SOLUTION

// Launched with work-groups of 16 x 4 x 4 work-items, enough to cover the n x n x n cells.
__kernel void euler_step(__global const float* temperature, __global const int* tissue,
                         __global const float* heating, __global float* result, int n, float dt) {
    // BEGIN SOLUTION: Find this work-item's cell, and compute its next temperature.
    int x = get_global_id(0);
    int y = get_global_id(1);
    int z = get_global_id(2);
    if (x >= n || y >= n || z >= n) {
        return;
    }
    int i = (z * n + y) * n + x;
    int kind = tissue[i];
    float t = temperature[i];
    float blood = 4200.0f * PERFUSION[kind] * (37.0f - t);
    float gain = conduction(temperature, tissue, x, y, z, n) + blood + METABOLISM[kind] + heating[i];
    result[i] = t + dt * gain / HEAT_CAPACITY[kind];
    // END SOLUTION
}
