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

const MAX_M = 5;

// Launched with enough workgroups to cover the n x n cells.
@compute @workgroup_size(8, 8)
fn stage(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let cell_x = i32(id.x);
    let cell_y = i32(id.y);
    if (cell_x >= n || cell_y >= n) {
        return;
    }
    let m = params.k + 1;
    let side = n * m;
    let h = 1.0 / f32(n);

    // BEGIN SOLUTION: Compute result at each of the cell's m x m nodes.
    var rate: array<f32, MAX_M * MAX_M>;
    var flux: array<f32, MAX_M>;
    for (var axis = 0; axis < 2; axis++) {
        // One piece of code serves both axes, with the strides swapped.
        let cell = select(cell_y, cell_x, axis == 0);
        let other = select(cell_x, cell_y, axis == 0);
        let stride = select(side, 1, axis == 0);
        let before = (cell + n - 1) % n;
        let after = (cell + 1) % n;

        for (var j = 0; j < m; j++) {
            let line = (other * m + j) * select(1, side, axis == 0);
            let across = (f32(other) + basis[NODES * m + j]) * h;
            // The values at the low face and at the high one, as seen from each side.
            var below = vec2f(0.0);
            var above = vec2f(0.0);
            for (var l = 0; l < m; l++) {
                let value = phi[line + (cell * m + l) * stride];
                flux[l] = value * flow(axis, (f32(cell) + basis[NODES * m + l]) * h, across);
                below += basis[HIGH * m + l] * vec2f(phi[line + (before * m + l) * stride], value);
                above += basis[LOW * m + l] * vec2f(value, phi[line + (after * m + l) * stride]);
            }
            let speed = vec2f(flow(axis, f32(cell) * h, across), flow(axis, f32(cell + 1) * h, across));
            let faces = speed * select(above, below, speed > vec2f(0.0));

            for (var i = 0; i < m; i++) {
                var sum = (basis[LOW * m + i] * faces.x - basis[HIGH * m + i] * faces.y)
                    / basis[WEIGHTS * m + i];
                for (var l = 0; l < m; l++) {
                    sum += basis[(STIFFNESS + i) * m + l] * flux[l];
                }
                rate[select(i * m + j, j * m + i, axis == 0)] += sum * f32(n);
            }
        }
    }
    for (var j = 0; j < m; j++) {
        for (var i = 0; i < m; i++) {
            let at = (cell_y * m + j) * side + cell_x * m + i;
            result[at] = mix(phi[at] + params.dt * rate[j * m + i], start[at], params.keep);
        }
    }
    // END SOLUTION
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
