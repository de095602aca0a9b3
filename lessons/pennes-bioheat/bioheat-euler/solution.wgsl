// The tissues, and a table for each of their properties, in SI units.
const SKIN = 0;
const FAT = 1;
const MUSCLE = 2;
const TUMOUR = 3;
const CONDUCTIVITY = array(0.40, 0.21, 0.45, 0.55);
const HEAT_CAPACITY = array(4.32e6, 2.5e6, 3.8e6, 4.2e6);
const METABOLISM = array(420.0, 420.0, 420.0, 4200.0);
const PERFUSION = array(0.5, 0.505, 1.879, 0.758);

// The side of the cube, in metres.
const SIDE = 0.08;

struct Params {
    n: i32,
    dt: f32,
}

@group(0) @binding(0) var<storage, read> temperature: array<f32>;
@group(0) @binding(1) var<storage, read> tissue: array<i32>;
@group(0) @binding(2) var<storage, read> heating: array<f32>;
@group(0) @binding(3) var<storage, read_write> result: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

// BEGIN SOLUTION: Helper functions can go here.
// The conductivity of the face between two cells: the harmonic mean of theirs.
fn face(k: f32, other: f32) -> f32 { return 2.0 * k * other / (k + other); }

fn inflow_from(j: i32, here: f32, k: f32) -> f32 {
    return face(k, CONDUCTIVITY[tissue[j]]) * (temperature[j] - here);
}

// The heat that the six faces let in, in watts per cubic metre.
fn conduction(cell: vec3i, here: f32, k: f32) -> f32 {
    let n = params.n;
    let i = (cell.z * n + cell.y) * n + cell.x;
    // At a face of the cube the neighbour is the cell itself, so that no heat flows.
    let strides = vec3i(1, n, n * n);
    let back = i - select(vec3i(0), strides, cell > vec3i(0));
    let ahead = i + select(vec3i(0), strides, cell < vec3i(n - 1));
    // But beyond x = 0 lies the rest of the body.
    let sum = select(0.0, k * (37.0 - here), cell.x == 0)
        + inflow_from(back.x, here, k) + inflow_from(ahead.x, here, k)
        + inflow_from(back.y, here, k) + inflow_from(ahead.y, here, k)
        + inflow_from(back.z, here, k) + inflow_from(ahead.z, here, k);
    let h = SIDE / f32(n);
    return sum / (h * h);
}
// END SOLUTION

// Launched with enough workgroups to cover the n x n x n cells.
@compute @workgroup_size(16, 4, 4)
fn euler_step(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Find this invocation's cell, and compute its next temperature.
    let n = params.n;
    let cell = vec3i(id);
    if (any(cell >= vec3i(n))) {
        return;
    }
    let i = (cell.z * n + cell.y) * n + cell.x;
    let kind = tissue[i];
    let t = temperature[i];
    let blood = 4200.0 * PERFUSION[kind] * (37.0 - t);
    let gain = conduction(cell, t, CONDUCTIVITY[kind]) + blood + METABOLISM[kind] + heating[i];
    result[i] = t + params.dt * gain / HEAT_CAPACITY[kind];
    // END SOLUTION
}
