#define HIT 0.001f  // a ray that comes this close has hit
#define MOST_STEPS 128

// The points origin + t * direction, for t from start up to end. The direction has length 1.
typedef struct {
    float3 origin, direction;
    float start, end;
} Ray;

__device__ float3 along(float3 a, float3 b, float t) {
    return make_float3(a.x + t * b.x, a.y + t * b.y, a.z + t * b.z);
}

__device__ float length_of(float x, float y, float z) {
    return sqrtf(x * x + y * y + z * z);
}

// A leaf, and a point in the leaf's own coordinates, which run from 0 to 1.
struct Cell {
    int index, level;
    float3 at;
};

// The blend of a cell's corner normals. Those of corner k are normals[3 * k] and the next two.
__device__ float3 blended_normal(const float* normals, float3 at) {
    float3 sum = make_float3(0.0f, 0.0f, 0.0f);
    // BEGIN SOLUTION: Add up the eight normals, each with its trilinear weight.
    for (int k = 0; k < 8; k++) {
        float weight = (k & 1 ? at.x : 1.0f - at.x) * (k & 2 ? at.y : 1.0f - at.y) * (k & 4 ? at.z : 1.0f - at.z);
        sum = along(sum, make_float3(normals[3 * k], normals[3 * k + 1], normals[3 * k + 2]), weight);
    }
    // END SOLUTION
    return sum;
}

// BEGIN SOLUTION: Helper functions can go here. Mark each with __device__.
// The parabola that is 1 at i / 2, and 0 at the other two of 0, 1/2 and 1. Its value in x, its slope in y.
__device__ float2 parabola(int i, float t) {
    if (i == 0) {
        return make_float2((1.0f - t) * (1.0f - 2.0f * t), 4.0f * t - 3.0f);
    }
    if (i == 1) {
        return make_float2(4.0f * t * (1.0f - t), 4.0f - 8.0f * t);
    }
    return make_float2(t * (2.0f * t - 1.0f), 4.0f * t - 1.0f);
}
// END SOLUTION

// The gradient of the triquadratic through a cell's 27 distances, lattice[x + 3 * y + 9 * z].
__device__ float3 curved_normal(const float* lattice, float3 at) {
    float3 sum = make_float3(0.0f, 0.0f, 0.0f);
    // BEGIN SOLUTION: Add each distance's share to all three components.
    for (int k = 0; k < 27; k++) {
        float2 a = parabola(k % 3, at.x), b = parabola(k / 3 % 3, at.y), c = parabola(k / 9, at.z);
        sum = along(sum, make_float3(a.y * b.x * c.x, a.x * b.y * c.x, a.x * b.x * c.y), lattice[k]);
    }
    // END SOLUTION
    return sum;
}

// ---- The rest of the algorithm is given. ----

// The leaf that holds p, a point of the unit cube.
__device__ Cell find_leaf(const int* children, float3 p) {
    Cell cell = {0, 0, p};
    for (int first = children[0]; first != 0; first = children[cell.index]) {
        int x = cell.at.x >= 0.5f, y = cell.at.y >= 0.5f, z = cell.at.z >= 0.5f;
        cell.index = first + x + 2 * y + 4 * z;
        cell.at = make_float3(2.0f * cell.at.x - x, 2.0f * cell.at.y - y, 2.0f * cell.at.z - z);
        cell.level++;
    }
    return cell;
}

// Interpolates between eight values, of which number x + 2y + 4z lies at the corner (x, y, z).
__device__ float trilinear(const float* v, float3 at) {
    float result = 0.0f;
    float edges[4];
    for (int k = 0; k < 4; k++) {
        float low = v[2 * k];
        edges[k] = low + at.x * (v[2 * k + 1] - low);
    }
    float front = edges[0] + at.y * (edges[1] - edges[0]);
    float back = edges[2] + at.y * (edges[3] - edges[2]);
    result = front + at.z * (back - front);
    return result;
}

// Parallel rays from above, cut to a sphere within the unit cube. c and s are the view's cosine and sine.
__device__ Ray ray_of(int column, int row, int side, float c, float s) {
    float u = (column + 0.5f) / side - 0.5f, v = 0.5f - (row + 0.5f) / side;
    float reach = sqrtf(fmaxf(0.24f - u * u - v * v, 0.0f));
    float back = 0.8f - 0.6f * v;
    Ray ray = {make_float3(0.5f + u * c + back * s, 1.1f + 0.8f * v, 0.5f - u * s + back * c),
               make_float3(-0.8f * s, -0.6f, -0.8f * c), 1.0f - reach, 1.0f + reach};
    return ray;
}

// The brightness of a surface with this normal, of any length, under a lamp above the viewer's left.
__device__ float shade(float3 n, float c, float s) {
    float facing = n.x * (0.48f * s - 0.36f * c) + n.y * 0.8f + n.z * (0.48f * c + 0.36f * s);
    return 0.2f + 0.8f * fmaxf(facing / fmaxf(length_of(n.x, n.y, n.z), 1e-12f), 0.0f);
}

// The gradient of the trilinear field, which is linear along each axis.
__device__ float3 flat_normal(const float* v, float3 at) {
    float here = trilinear(v, at);
    return make_float3(trilinear(v, make_float3(at.x + 1.0f, at.y, at.z)) - here,
                       trilinear(v, make_float3(at.x, at.y + 1.0f, at.z)) - here,
                       trilinear(v, make_float3(at.x, at.y, at.z + 1.0f)) - here);
}

// Normal 0 is the trilinear cell's own, 1 the blended one, and 2 the triquadratic one.
__device__ float3 normal_of(int kind, const float* corners, const float* corner_normals,
                            const float* lattices, Cell cell) {
    if (kind == 0) {
        return flat_normal(corners + 8 * cell.index, cell.at);
    }
    return kind == 1 ? blended_normal(corner_normals + 24 * cell.index, cell.at)
                     : curved_normal(lattices + 27 * cell.index, cell.at);
}

// How far a ray goes to a cell's wall along one axis, in cell widths.
// A ray that runs along a wall counts as going up, since the wall belongs to the cell above it.
__device__ float to_wall(float at, float direction) {
    return (direction > -1e-6f ? 1.0f - at : at) / fmaxf(fabsf(direction), 1e-9f);
}

// Each block takes a patch of 8 x 8 pixels.
__global__ void render(const int* children, const float* corners, const float* corner_normals,
                       const float* lattices, float* depths, float* shades, float* steps,
                       float* hit_levels, int side, float c, float s) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= side || row >= side) {
        return;
    }
    int pixel = row * side + column;
    Ray ray = ray_of(column, row, side, c, s);
    Cell cell = {};
    float hit = 0.0f;
    int taken = 0;
    for (float t = ray.start; t < ray.end && taken < MOST_STEPS; taken++) {
        cell = find_leaf(children, along(ray.origin, ray.direction, t));
        float gap = trilinear(corners + 8 * cell.index, cell.at);
        if (gap < HIT) {
            hit = t;
            break;
        }
        // Interpolation can overestimate the distance, so stop just past the cell's exit at the latest.
        float wall = fminf(to_wall(cell.at.x, ray.direction.x),
                           fminf(to_wall(cell.at.y, ray.direction.y), to_wall(cell.at.z, ray.direction.z)));
        t += fminf(gap, wall / (1 << cell.level) + 1e-4f);
    }
    depths[pixel] = hit;
    steps[pixel] = taken;
    hit_levels[pixel] = hit > 0.0f ? cell.level : 0;
    for (int kind = 0; kind < 3; kind++) {
        shades[(3 * row + kind) * side + column] =
            hit > 0.0f ? shade(normal_of(kind, corners, corner_normals, lattices, cell), c, s) : 0.0f;
    }
}

// Tests the field at single points.
__global__ void probe(const int* children, const float* corners, const float* corner_normals,
                      const float* lattices, const float* probes, int* leaves, float* distances,
                      float* normals, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) {
        return;
    }
    Cell cell = find_leaf(children, make_float3(probes[3 * i], probes[3 * i + 1], probes[3 * i + 2]));
    leaves[i] = cell.index;
    distances[i] = trilinear(corners + 8 * cell.index, cell.at);
    for (int kind = 0; kind < 3; kind++) {
        float3 n = normal_of(kind, corners, corner_normals, lattices, cell);
        float size = fmaxf(length_of(n.x, n.y, n.z), 1e-12f);
        normals[9 * i + 3 * kind] = n.x / size;
        normals[9 * i + 3 * kind + 1] = n.y / size;
        normals[9 * i + 3 * kind + 2] = n.z / size;
    }
}
