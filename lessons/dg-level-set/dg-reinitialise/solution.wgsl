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

// Wrapping also gives the invocations past the square's edge the halo that their neighbours need.
fn load(x: i32, y: i32, side: i32) -> f32 { return phi[(y + side) % side * side + (x + side) % side]; }

// Each workgroup has span x span nodes, which are whole cells.
@compute @workgroup_size(16, 16)
fn stage(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) id: vec3u) {
    let m = params.k + 1;
    let side = params.n * m;
    let span = 16 / m * m;
    let local = vec2i(id.xy);
    let x = i32(group.x) * span + local.x;
    let y = i32(group.y) * span + local.y;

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
}

struct Probe {
    n: i32,
    k: i32,
    slot: i32,
    exact: f32,
}

// Variables may share a binding, as long as no kernel uses both.
@group(0) @binding(2) var<storage, read_write> area_error: array<f32>;
@group(0) @binding(3) var<uniform> probe: Probe;
var<workgroup> parts: array<f32, 256>;

// For the application, on one workgroup: how far the area where phi > 0.5 is from `exact`.
@compute @workgroup_size(256)
fn measure(@builtin(local_invocation_index) index: u32) {
    let m = probe.k + 1;
    let side = probe.n * m;
    var area = 0.0;
    for (var at = i32(index); at < side * side; at += 256) {
        area += select(0.0, basis[WEIGHTS * m + at % m] * basis[WEIGHTS * m + at / side % m], phi[at] > 0.5);
    }
    parts[index] = area;
    workgroupBarrier();
    if (index == 0) {
        for (var other = 1; other < 256; other++) {
            area += parts[other];
        }
        area_error[probe.slot] = 100.0 * (area / (f32(probe.n * probe.n) * probe.exact) - 1.0);
    }
}

// ---- Reinitialisation. Kernels have an invocation for each node. ----
// Normals and fluxes each hold two fields: all the x parts, then all the y parts.

struct Grid {
    n: i32,
    k: i32,
}

// For find_normals, after phi and basis.
@group(0) @binding(2) var<storage, read_write> normals: array<f32>;
@group(0) @binding(3) var<uniform> normal_grid: Grid;
// find_flux has normals, new_flux and grid. relax has old_flux, result and grid.
@group(0) @binding(3) var<storage, read_write> new_flux: array<f32>;
@group(0) @binding(2) var<storage, read> old_flux: array<f32>;
@group(0) @binding(4) var<uniform> grid: Grid;

// Where node l of a node's line lies, in the cell before, in its own cell and in the cell after.
fn line_nodes(node: vec2i, axis: i32, l: i32, g: Grid) -> vec3i {
    let m = g.k + 1;
    let side = g.n * m;
    let along = (node[axis] / m * m + l + vec3i(side - m, 0, m)) % side;
    return select(along * side + node.x, node.y * side + along, axis == 0);
}

// What those three values of a flux add to node i's -df/dx, if its value on a face is
// mean * (the sum of its two sides) + jump * (the lower side less the higher).
// With `mean` of 0, the value inside the cell does not count either.
fn inflow(f: vec3f, i: i32, l: i32, mean: f32, jump: f32, g: Grid) -> f32 {
    let m = g.k + 1;
    let faces = (mean + jump) * basis[HIGH * m + l] * f.xy + (mean - jump) * basis[LOW * m + l] * f.yz;
    let lifted = (basis[LOW * m + i] * faces.x - basis[HIGH * m + i] * faces.y) / basis[WEIGHTS * m + i];
    return (2.0 * mean * basis[(STIFFNESS + i) * m + l] * f.y + lifted) * f32(g.n);
}

fn phi_inflow(node: vec2i, mean: f32, jump: f32, g: Grid) -> vec2f {
    var sum = vec2f(0.0);
    for (var axis = 0; axis < 2; axis++) {
        for (var l = 0; l <= g.k; l++) {
            let j = line_nodes(node, axis, l, g);
            sum[axis] += inflow(vec3f(phi[j.x], phi[j.y], phi[j.z]), node[axis] % (g.k + 1), l, mean, jump, g);
        }
    }
    return sum;
}

// These two are of phi, along both axes.
fn slope(node: vec2i, g: Grid) -> vec2f { return -phi_inflow(node, 0.5, 0.0, g); }
fn leak(node: vec2i, g: Grid) -> vec2f { return phi_inflow(node, 0.0, 0.5, g); }

// The slope of one part of old_flux, along its own axis.
fn flux_slope(node: vec2i, axis: i32, g: Grid) -> f32 {
    let m = g.k + 1;
    var sum = 0.0;
    for (var l = 0; l < m; l++) {
        let j = line_nodes(node, axis, l, g) + axis * g.n * g.n * m * m;
        sum -= inflow(vec3f(old_flux[j.x], old_flux[j.y], old_flux[j.z]), node[axis] % m, l, 0.5, 0.0, g);
    }
    return sum;
}

@compute @workgroup_size(16, 16)
fn find_normals(@builtin(global_invocation_id) id: vec3u) {
    let node = vec2i(id.xy);
    let side = normal_grid.n * (normal_grid.k + 1);
    let at = node.y * side + node.x;
    if (max(node.x, node.y) >= side) {
        return;
    }

    // BEGIN SOLUTION: Compute both parts of the normal.
    let gradient = slope(node, normal_grid);
    let least = 0.001 * f32(normal_grid.n);
    let normal = gradient * inverseSqrt(dot(gradient, gradient) + least * least);
    normals[at] = normal.x;
    normals[side * side + at] = normal.y;
    // END SOLUTION
}

@compute @workgroup_size(16, 16)
fn find_flux(@builtin(global_invocation_id) id: vec3u) {
    let node = vec2i(id.xy);
    let side = grid.n * (grid.k + 1);
    let at = node.y * side + node.x;
    if (max(node.x, node.y) >= side) {
        return;
    }

    // BEGIN SOLUTION: Compute both parts of new_flux.
    let normal = vec2f(normals[at], normals[side * side + at]);
    let value = phi[at];
    let push = value * (1.0 - value) - 0.5 / f32(grid.n) * dot(slope(node, grid), normal);
    new_flux[at] = push * normal.x;
    new_flux[side * side + at] = push * normal.y;
    // END SOLUTION
}

@compute @workgroup_size(16, 16)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let node = vec2i(id.xy);
    let side = grid.n * (grid.k + 1);
    let at = node.y * side + node.x;
    if (max(node.x, node.y) >= side) {
        return;
    }

    // BEGIN SOLUTION: Compute result[at].
    let m = grid.k + 1;
    let leaks = leak(node, grid);
    let rate = leaks.x + leaks.y - flux_slope(node, 0, grid) - flux_slope(node, 1, grid);
    result[at] = phi[at] + rate / f32(2 * m * m * m * grid.n);
    // END SOLUTION
}
