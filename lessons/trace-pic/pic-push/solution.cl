#define CELLS 32
#define LENGTH 10.2603986f
#define DT 0.2f

// A particle lies between two nodes. The right one's share is `share`, and the left one has the rest.
typedef struct {
    int left, right;
    float share;
} Place;

Place locate(float x) {
    float cells = x * (CELLS / LENGTH), whole = floor(cells);
    Place place = {(int)whole & (CELLS - 1), ((int)whole + 1) & (CELLS - 1), cells - whole};
    return place;
}

// Launched with a work-item for each particle.
__kernel void push(__global const float* field, __global float* x, __global float* v, int n) {
    int i = get_global_id(0);
    // BEGIN SOLUTION: Gather the field at particle i, change its speed, and move it round the ring.
    if (i < n) {
        float here = x[i];
        Place place = locate(here);
        float felt = (1.0f - place.share) * field[place.left] + place.share * field[place.right];
        float speed = v[i] - DT * felt;
        here += DT * speed;
        v[i] = speed;
        x[i] = here - LENGTH * floor(here / LENGTH);
    }
    // END SOLUTION
}

// Launched with a work-item for each particle. `charge` starts as zeros.
__kernel void deposit(__global const float* x, __global int* charge, int n, int scale) {
    int i = get_global_id(0);
    if (i < n) {
        Place place = locate(x[i]);
        // Only one share is rounded, so the two always add up to `scale`.
        int right = (int)rint(place.share * scale);
        atomic_add(&charge[place.left], scale - right);
        atomic_add(&charge[place.right], right);
    }
}

// Launched with one work-group of CELLS work-items. `unit` is the density that one unit of charge makes.
__kernel void solve_field(__global const int* charge, __global float* density, __global float* field,
                          float unit) {
    __local float rises[CELLS];
    int node = get_local_id(0);
    density[node] = unit * charge[node];
    rises[node] = (1.0f - density[node]) * (LENGTH / CELLS);
    barrier(CLK_LOCAL_MEM_FENCE);

    // The field on the face after a node is the sum of the rises so far. The grid is so small
    // that each work-item can scan it all.
    float face = 0.0f, mean = 0.0f, after = 0.0f;
    for (int j = 0; j < CELLS; j++) {
        face += rises[j];
        mean += face / CELLS;
        if (j == node) after = face;
    }
    field[node] = after - 0.5f * rises[node] - mean;
}

// For the application, with one work-item: the height of the field's longest wave.
__kernel void measure(__global const float* field, __global float* growth, int slot) {
    float even = 0.0f, odd = 0.0f;
    for (int j = 0; j < CELLS; j++) {
        even += field[j] * cospi(2.0f * j / CELLS);
        odd += field[j] * sinpi(2.0f * j / CELLS);
    }
    growth[slot] = hypot(even, odd) * 2.0f / CELLS;
}
