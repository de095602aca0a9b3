const BLOCK = 128u;
// The most vectors in the basis.
const MOST = 16u;

struct Batch {
    size: u32,
    count: u32,
}

@group(0) @binding(0) var<storage, read> basis: array<f32>;
@group(0) @binding(1) var<storage, read> w: array<f32>;
@group(0) @binding(2) var<storage, read_write> partial: array<f32>;
@group(0) @binding(3) var<uniform> batch: Batch;

var<workgroup> tile: array<array<f32, BLOCK>, MOST>;

// Launched with an invocation for each of the `size` nodes. `partial` has a row of groups.x for each k.
@compute @workgroup_size(BLOCK)
fn dots(
    @builtin(local_invocation_index) t: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let size = batch.size;
    let count = batch.count;
    let i = group.x * BLOCK + t;
    // BEGIN SOLUTION: For each k below count, store the workgroup's part of w . (basis vector k).
    // Workgroup memory starts as zeros, which is right for the invocations past the end.
    if (i < size) {
        let own = w[i];
        for (var k = 0u; k < count; k++) {
            tile[k][t] = own * basis[k * size + i];
        }
    }
    // One barrier serves a level of all the trees.
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier(); // The level below is complete.
        if (t < stride) {
            for (var k = 0u; k < count; k++) {
                tile[k][t] += tile[k][t + stride];
            }
        }
    }
    if (t == 0u) {
        for (var k = 0u; k < count; k++) {
            partial[k * groups.x + group.x] = tile[k][0];
        }
    }
    // END SOLUTION
}

struct Removal {
    size: u32,
    count: u32,
    first: u32,
}

// Binding 0 is the basis again, and `remainder` is w.
@group(0) @binding(1) var<storage, read> sums: array<f32>;
@group(0) @binding(2) var<storage, read_write> remainder: array<f32>;
@group(0) @binding(3) var<uniform> removal: Removal;

@compute @workgroup_size(BLOCK)
fn subtract(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    // BEGIN SOLUTION: For each k below count, take sums[first + k] times basis vector k from the remainder.
    if (i < removal.size) {
        var rest = remainder[i];
        for (var k = 0u; k < removal.count; k++) {
            rest -= sums[removal.first + k] * basis[k * removal.size + i];
        }
        remainder[i] = rest;
    }
    // END SOLUTION
}

// The next four kernels read their first buffer and write their second.
@group(0) @binding(0) var<storage, read> input: array<f32>;
@group(0) @binding(1) var<storage, read_write> output: array<f32>;

// Element i of Av, for the vector that begins at input[start]. The wind's slope is taken from the west.
fn stencil(start: u32, i: u32, n: u32, drift: f32) -> f32 {
    let at = start + i;
    var around = vec4f(0.0);
    if (i % n > 0u) { around.x = input[at - 1u]; }
    if (i % n < n - 1u) { around.y = input[at + 1u]; }
    if (i / n > 0u) { around.z = input[at - n]; }
    if (i / n < n - 1u) { around.w = input[at + n]; }
    return dot(input[at] - around, vec4f(1.0 + drift, 1.0, 1.0, 1.0));
}

struct Product { n: u32, drift: f32, row: u32 }
@group(0) @binding(2) var<uniform> product: Product;

@compute @workgroup_size(BLOCK)
fn multiply(@builtin(global_invocation_id) id: vec3u) {
    let n = product.n;
    if (id.x < n * n) { output[id.x] = stencil(product.row * n * n, id.x, n, product.drift); }
}

struct Grid { n: u32, drift: f32 }
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<uniform> grid: Grid;

@compute @workgroup_size(BLOCK)
fn residual(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < grid.n * grid.n) { output[id.x] = b[id.x] - stencil(0u, id.x, grid.n, grid.drift); }
}

var<workgroup> tree: array<f32, BLOCK>;

// Every invocation t of the workgroup must call this. It stores the sum of their values at output[at].
fn store_sum(t: u32, value: f32, at: u32) {
    tree[t] = value;
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if (t < stride) { tree[t] += tree[t + stride]; }
    }
    if (t == 0u) { output[at] = tree[0]; }
}

struct Whole { size: u32 }
@group(0) @binding(2) var<uniform> whole: Whole;

@compute @workgroup_size(BLOCK)
fn squares(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    var value = 0.0;
    if (group.x * BLOCK + t < whole.size) { value = input[group.x * BLOCK + t]; }
    store_sum(t, value * value, group.x);
}

struct Rows { blocks: u32, first: u32 }
@group(0) @binding(2) var<uniform> rows: Rows;

// Launched with a workgroup for each row of `partial`.
@compute @workgroup_size(BLOCK)
fn gather(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    var mine = 0.0;
    for (var block = t; block < rows.blocks; block += BLOCK) {
        mine += input[group.x * rows.blocks + block];
    }
    store_sum(t, mine, rows.first + group.x);
}

// A solver that has found the exact answer divides zero by zero, and should then stand still.
fn ratio(a: f32, b: f32) -> f32 {
    if (b == 0.0) { return 0.0; }
    return a / b;
}

struct Place { size: u32, row: u32 }
@group(0) @binding(2) var<storage, read_write> new_basis: array<f32>;
@group(0) @binding(3) var<uniform> place: Place;

@compute @workgroup_size(BLOCK)
fn normalise(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < place.size) {
        new_basis[place.row * place.size + id.x] = ratio(input[id.x], sqrt(sums[2u * MOST]));
    }
}

// `small` has a row for each column of the least-squares problem, and then these three.
const PITCH = MOST + 1u;
const COSINES = MOST * PITCH;
const SINES = COSINES + PITCH;
const GOAL = SINES + PITCH;

struct Turn { count: u32, slot: u32, restart: u32 }
@group(0) @binding(0) var<storage, read_write> totals: array<f32>;
@group(0) @binding(1) var<storage, read_write> small: array<f32>;
@group(0) @binding(2) var<storage, read_write> history: array<f32>;
@group(0) @binding(3) var<uniform> turn: Turn;

// One invocation keeps the small least-squares problem triangular.
@compute @workgroup_size(1)
fn rotate() {
    let norm = sqrt(totals[2u * MOST]);
    if (turn.count == 0u) {
        small[GOAL] = norm;
        history[turn.slot] = norm;
        return;
    }
    let j = turn.count - 1u;
    var entry = totals[0] + totals[MOST];
    for (var k = 0u; k < j; k++) {
        let next = totals[k + 1u] + totals[MOST + k + 1u];
        small[j * PITCH + k] = small[COSINES + k] * entry + small[SINES + k] * next;
        entry = small[COSINES + k] * next - small[SINES + k] * entry;
    }
    let diagonal = sqrt(entry * entry + norm * norm);
    small[j * PITCH + j] = diagonal;
    small[COSINES + j] = ratio(entry, diagonal);
    small[SINES + j] = ratio(norm, diagonal);
    small[GOAL + j + 1u] = -small[SINES + j] * small[GOAL + j];
    small[GOAL + j] *= small[COSINES + j];
    history[turn.slot] = abs(small[GOAL + j + 1u]);

    // At the end of a cycle, solve it.
    if (turn.count == turn.restart) {
        for (var done = 0u; done <= j; done++) {
            let c = j - done;
            totals[c] = -ratio(small[GOAL + c], small[c * PITCH + c]);
            for (var k = 0u; k < c; k++) { small[GOAL + k] += totals[c] * small[c * PITCH + k]; }
        }
    }
}
