// A cell has m = k + 1 nodes along each side, and the square has side = n * m.
// The rows of the table `basis`, each of m floats. Row STIFFNESS + i belongs to node i.
const NODES = 0;
const WEIGHTS = 1;
const LOW = 2;
const HIGH = 3;
const STIFFNESS = 4;

struct Params {
    n: i32,
    k: i32,
    dt: f32,
    spin: f32,
    swirl: f32,
    keep: f32,
    listed: i32,
}

@group(0) @binding(0) var<storage, read> phi: array<f32>;
@group(0) @binding(1) var<storage, read> basis: array<f32>;
@group(0) @binding(2) var<storage, read> start: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;
@group(0) @binding(4) var<storage, read> band: array<i32>;
@group(0) @binding(5) var<uniform> params: Params;

// The velocity along axis 0 (x) or 1 (y), at a place along that axis and across it.
fn flow(axis: i32, along: f32, across: f32) -> f32 {
    let bump = along * (1.0 - along);
    let vortex = 128.0 * bump * bump * across * (1.0 - across) * (1.0 - 2.0 * across);
    return f32(2 * axis - 1) * (params.spin * (across - 0.5) - params.swirl * vortex);
}

// The rate of a node from one axis. It is node `along` of line `line`. In `phi`, `firsts` are
// that line's first node in the cell before, in its own cell, and in the cell after.
fn line_rate(firsts: vec3i, stride: i32, axis: i32, along: i32, line: i32) -> f32 {
    let m = params.k + 1;
    let h = 1.0 / f32(params.n);
    let cell = f32(along / m);
    let i = along % m;
    let across = (f32(line / m) + basis[NODES * m + line % m]) * h;
    var sum = 0.0;
    // The values at the low face and at the high one, as seen from each side.
    var below = vec2f(0.0);
    var above = vec2f(0.0);
    for (var l = 0; l < m; l++) {
        let at = firsts + l * stride;
        let value = phi[at.y];
        let speed = flow(axis, (cell + basis[NODES * m + l]) * h, across);
        sum += basis[(STIFFNESS + i) * m + l] * speed * value;
        below += basis[HIGH * m + l] * vec2f(phi[at.x], value);
        above += basis[LOW * m + l] * vec2f(value, phi[at.z]);
    }
    let speeds = vec2f(flow(axis, cell * h, across), flow(axis, (cell + 1.0) * h, across));
    let fluxes = speeds * select(above, below, speeds > vec2f(0.0));
    let faces = basis[LOW * m + i] * fluxes.x - basis[HIGH * m + i] * fluxes.y;
    return (sum + faces / basis[WEIGHTS * m + i]) * f32(params.n);
}

// One stage at node (x, y), straight from global memory.
fn update(x: i32, y: i32) {
    let m = params.k + 1;
    let side = params.n * m;
    let cells = vec3i(side - m, 0, m);
    let rate = line_rate(y * side + (x - x % m + cells) % side, 1, 0, x, y)
        + line_rate((y - y % m + cells) % side * side + x, side, 1, y, x);
    let at = y * side + x;
    result[at] = mix(phi[at] + params.dt * rate, start[at], params.keep);
}

// A value this near to 0 or 1 counts as flat.
const FLAT = 1e-4;

struct Cells {
    n: i32,
    k: i32,
}

// Variables may share a binding, as long as no kernel uses both. For mark, after phi:
@group(0) @binding(1) var<storage, read_write> new_marks: array<i32>;
@group(0) @binding(2) var<uniform> grid: Cells;

// For compact. count[0] starts as 0.
@group(0) @binding(0) var<storage, read> marks: array<i32>;
@group(0) @binding(1) var<storage, read_write> new_band: array<i32>;
@group(0) @binding(2) var<storage, read_write> count: array<atomic<i32>>;
@group(0) @binding(3) var<uniform> cells_across: i32;

// These two are launched with enough workgroups to cover the n * n cells.
@compute @workgroup_size(256)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    let n = grid.n;
    let cell = i32(id.x);
    if (cell >= n * n) {
        return;
    }
    let m = grid.k + 1;
    let side = n * m;

    // BEGIN SOLUTION: Set new_marks[cell] to 1 if any of its nodes is not flat, and otherwise to 0.
    let corner = cell / n * m * side + cell % n * m;
    var most = 0.0;
    for (var j = 0; j < m; j++) {
        for (var i = 0; i < m; i++) {
            let value = phi[corner + j * side + i];
            most = max(most, min(abs(value), abs(1.0 - value)));
        }
    }
    new_marks[cell] = i32(most > FLAT);
    // END SOLUTION
}

@compute @workgroup_size(256)
fn compact(@builtin(global_invocation_id) id: vec3u) {
    let n = cells_across;
    let cell = i32(id.x);
    if (cell >= n * n) {
        return;
    }

    // BEGIN SOLUTION: Append the cell to new_band, if it or one of its four neighbours is marked.
    let x = cell % n;
    let y = cell / n;
    let near = marks[cell] | marks[y * n + (x + n - 1) % n] | marks[y * n + (x + 1) % n]
        | marks[(y + n - 1) % n * n + x] | marks[(y + 1) % n * n + x];
    if (near != 0) {
        new_band[atomicAdd(&count[0], 1)] = cell;
    }
    // END SOLUTION
}

// Launched with enough workgroups to cover the nodes of the first params.listed cells of band.
@compute @workgroup_size(256)
fn stage(@builtin(global_invocation_id) id: vec3u) {
    let index = i32(id.x);
    let n = params.n;
    let m = params.k + 1;

    // BEGIN SOLUTION: Find this invocation's node, if it has one, and call update.
    let entry = index / (m * m);
    let node = index % (m * m);
    if (entry < params.listed) {
        let cell = band[entry];
        update(cell % n * m + node % m, cell / n * m + node / m);
    }
    // END SOLUTION
}
