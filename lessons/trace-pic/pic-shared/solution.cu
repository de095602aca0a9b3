constexpr int CELLS = 32;
constexpr float LENGTH = 10.2603986f;
constexpr float DT = 0.2f;

// A particle lies between two nodes. The right one's share is `share`, and the left one has the rest.
struct Place {
    int left, right;
    float share;
};

__device__ Place locate(float x) {
    float cells = x * (CELLS / LENGTH), whole = floorf(cells);
    Place place = {(int)whole & (CELLS - 1), ((int)whole + 1) & (CELLS - 1), cells - whole};
    return place;
}

// Launched with blocks of 256 threads, and fewer threads than particles. `charge` starts as zeros.
__global__ void deposit(const float* x, int* charge, int n, int scale) {
    __shared__ int own[CELLS];
    int t = threadIdx.x;
    // BEGIN SOLUTION: Deposit this block's particles in `own`, and then add that to `charge`.
    if (t < CELLS) own[t] = 0;
    __syncthreads(); // The grid is clear.

    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        Place place = locate(x[i]);
        int right = (int)rintf(place.share * scale);
        atomicAdd(&own[place.left], scale - right);
        atomicAdd(&own[place.right], right);
    }
    __syncthreads(); // The grid is complete.

    if (t < CELLS && own[t] != 0) atomicAdd(&charge[t], own[t]);
    // END SOLUTION
}

// Launched with one block of CELLS threads. `unit` is the density that one unit of charge makes.
__global__ void solve_field(const int* charge, float* density, float* field, float unit) {
    __shared__ float rises[CELLS];
    int node = threadIdx.x;
    density[node] = unit * charge[node];
    rises[node] = (1.0f - density[node]) * (LENGTH / CELLS);
    __syncthreads();

    // The field on the face after a node is the sum of the rises so far. The grid is so small
    // that each thread can scan it all.
    float face = 0.0f, mean = 0.0f, after = 0.0f;
    for (int j = 0; j < CELLS; j++) {
        face += rises[j];
        mean += face / CELLS;
        if (j == node) after = face;
    }
    field[node] = after - 0.5f * rises[node] - mean;
}

// Launched with a thread for each particle.
__global__ void push(const float* field, float* x, float* v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float here = x[i];
        Place place = locate(here);
        float felt = (1.0f - place.share) * field[place.left] + place.share * field[place.right];
        float speed = v[i] - DT * felt;
        here += DT * speed;
        v[i] = speed;
        x[i] = here - LENGTH * floorf(here / LENGTH);
    }
}
