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

struct Tables {
    const int4* levels;  // for each level: m, r, and where its slots and its offsets begin
    const int* offsets;  // packed
    const int2* slots;   // a packed place, or -1, and then its cell's index
    int depth;           // the deepest level
};

// Ten bits for each axis.
__device__ int pack(int x, int y, int z) {
    return x | y << 10 | z << 20;
}

// The index of (x, y, z), wrapped into a cube of this side.
__device__ int wrap(int x, int y, int z, int side) {
    return x % side + side * (y % side + side * (z % side));
}

// The index of this level's cell that holds p, or -1 if there is none.
__device__ int look_up(Tables tables, int level, float3 p) {
    int4 sizes = tables.levels[level];
    int m = sizes.x, r = sizes.y, first_slot = sizes.z, first_offset = sizes.w;
    int x = p.x * (1 << level), y = p.y * (1 << level), z = p.z * (1 << level);
    int index = -1;
    // BEGIN SOLUTION: Read the offset, then the slot, and check whose slot it is.
    int offset = tables.offsets[first_offset + wrap(x, y, z, r)];
    int place = wrap(x + (offset & 1023), y + (offset >> 10 & 1023), z + (offset >> 20), m);
    int2 slot = tables.slots[first_slot + place];
    index = slot.x == pack(x, y, z) ? slot.y : -1;
    // END SOLUTION
    return index;
}

// The leaf that holds p, a point of the unit cube.
__device__ Cell find_leaf(Tables tables, float3 p) {
    int index = 0, level = 0;
    // BEGIN SOLUTION: Bisect for the deepest level that has a cell at p.
    int absent = tables.depth + 1;
    while (absent - level > 1) {
        int middle = (level + absent) / 2;
        int found = look_up(tables, middle, p);
        if (found >= 0) {
            level = middle;
            index = found;
        } else {
            absent = middle;
        }
    }
    // END SOLUTION
    float x = p.x * (1 << level), y = p.y * (1 << level), z = p.z * (1 << level);
    return {index, level, make_float3(x - floorf(x), y - floorf(y), z - floorf(z))};
}

// ---- The rest of the algorithm is given. ----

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

// How far a ray goes to a cell's wall along one axis, in cell widths.
// A ray that runs along a wall counts as going up, since the wall belongs to the cell above it.
__device__ float to_wall(float at, float direction) {
    return (direction > -1e-6f ? 1.0f - at : at) / fmaxf(fabsf(direction), 1e-9f);
}

// Each block takes a patch of 8 x 8 pixels.
__global__ void render(const int4* levels, const int* offsets, const int2* slots, const float* corners,
                       float* depths, float* shades, float* steps, float* hit_levels, int side, float c,
                       float s, int depth) {
    Tables tables = {levels, offsets, slots, depth};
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
        cell = find_leaf(tables, along(ray.origin, ray.direction, t));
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
    shades[pixel] = hit > 0.0f ? shade(flat_normal(corners + 8 * cell.index, cell.at), c, s) : 0.0f;
}

// Tests the field at single points.
__global__ void probe(const int4* levels, const int* offsets, const int2* slots, const float* corners,
                      const float* probes, int* leaves, float* distances, int count, int depth) {
    Tables tables = {levels, offsets, slots, depth};
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count) {
        return;
    }
    Cell cell = find_leaf(tables, make_float3(probes[3 * i], probes[3 * i + 1], probes[3 * i + 2]));
    leaves[i] = cell.index;
    distances[i] = trilinear(corners + 8 * cell.index, cell.at);
}
