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
}

@group(0) @binding(0) var<storage, read> phi: array<f32>;
@group(0) @binding(1) var<storage, read> basis: array<f32>;
@group(0) @binding(2) var<storage, read> start: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

// The velocity along axis 0 (x) or 1 (y), at a place along that axis and across it.
fn flow(axis: i32, along: f32, across: f32) -> f32 {
    let bump = along * (1.0 - along);
    let vortex = 128.0 * bump * bump * across * (1.0 - across) * (1.0 - 2.0 * across);
    return f32(2 * axis - 1) * (params.spin * (across - 0.5) - params.swirl * vortex);
}

// 16 / m whole cells and one more on each side are at most 25 nodes.
const PITCH = 25;
var<workgroup> tile: array<f32, PITCH * PITCH>;

// The rate of a node from one axis. It is node `along` of line `line`. In `tile`, `firsts` are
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
        let value = tile[at.y];
        let speed = flow(axis, (cell + basis[NODES * m + l]) * h, across);
        sum += basis[(STIFFNESS + i) * m + l] * speed * value;
        below += basis[HIGH * m + l] * vec2f(tile[at.x], value);
        above += basis[LOW * m + l] * vec2f(value, tile[at.z]);
    }
    let speeds = vec2f(flow(axis, cell * h, across), flow(axis, (cell + 1.0) * h, across));
    let fluxes = speeds * select(above, below, speeds > vec2f(0.0));
    let faces = basis[LOW * m + i] * fluxes.x - basis[HIGH * m + i] * fluxes.y;
    return (sum + faces / basis[WEIGHTS * m + i]) * f32(params.n);
}

// BEGIN SOLUTION: Helper functions can go here.
// Wrapping also gives the invocations past the square's edge the halo that their neighbours need.
fn load(x: i32, y: i32, side: i32) -> f32 { return phi[(y + side) % side * side + (x + side) % side]; }
// END SOLUTION

// Each workgroup has span x span nodes, which are whole cells.
@compute @workgroup_size(16, 16)
fn stage(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) id: vec3u) {
    let m = params.k + 1;
    let side = params.n * m;
    let span = 16 / m * m;
    let local = vec2i(id.xy);
    let x = i32(group.x) * span + local.x;
    let y = i32(group.y) * span + local.y;

    // BEGIN SOLUTION: Fill the tile, and compute result at node (x, y), if this invocation has one.
    let in_span = max(local.x, local.y) < span;
    let here = (local.y + m) * PITCH + local.x + m;
    if (in_span) {
        tile[here] = load(x, y, side);
        if (local.x < m) {
            tile[here - m] = load(x - m, y, side);
            tile[here + span] = load(x + span, y, side);
        }
        if (local.y < m) {
            tile[here - m * PITCH] = load(x, y - m, side);
            tile[here + span * PITCH] = load(x, y + span, side);
        }
    }
    workgroupBarrier();

    if (in_span && max(x, y) < side) {
        let cells = vec3i(-m, 0, m);
        let rate = line_rate(here + cells - local.x % m, 1, 0, x, y)
            + line_rate(here + (cells - local.y % m) * PITCH, PITCH, 1, y, x);
        let at = y * side + x;
        result[at] = mix(tile[here] + params.dt * rate, start[at], params.keep);
    }
    // END SOLUTION
}
