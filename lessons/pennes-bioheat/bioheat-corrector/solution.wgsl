// The tissues, and a table for each of their properties, in SI units.
const SKIN = 0;
const FAT = 1;
const MUSCLE = 2;
const TUMOUR = 3;
const CONDUCTIVITY = array(0.40, 0.21, 0.45, 0.55);
const HEAT_CAPACITY = array(4.32e6, 2.5e6, 3.8e6, 4.2e6);
const METABOLISM = array(420.0, 420.0, 420.0, 4200.0);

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

// BEGIN SOLUTION: The perfusion, and other helper functions, can go here.
// Healthy tissues differ only in two numbers, so a table replaces a branch.
const BASE_FLOW = array(0.5, 0.36, 0.45, 0.0);
const WIDENING_GAIN = array(0.0, 0.36, 3.55, 0.0);

// Every invocation works out both curves, and then picks. No tissue has a path of its own.
fn perfusion(kind: i32, t: f32) -> f32 {
    let cooler = min(t - 45.0, 0.0);
    let widening = exp(-cooler * cooler / 12.0);
    // Clamped, so that the power is safe at any temperature.
    let rise = clamp(t - 37.0, 1e-3, 5.0);
    let collapsing = 0.833 - pow(rise, 4.8) / 5438.0;

    let in_tumour = select(collapsing, 0.416, t > 42.0);
    return select(BASE_FLOW[kind] + WIDENING_GAIN[kind] * widening, in_tumour, kind == TUMOUR);
}

// f, in degrees a second. `gain` is the heat from conduction and from the source.
fn warming(kind: i32, t: f32, gain: f32) -> f32 {
    let blood = 4200.0 * perfusion(kind, t) * (37.0 - t);
    return (gain + blood + METABOLISM[kind]) / HEAT_CAPACITY[kind];
}
// END SOLUTION

// Both are launched with enough workgroups to cover the n x n x n cells.
// Here temperature holds T, and result gets the guess.
@compute @workgroup_size(16, 4, 4)
fn predict(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let cell = vec3i(id);
    if (any(cell >= vec3i(n))) {
        return;
    }
    let i = (cell.z * n + cell.y) * n + cell.x;
    let kind = tissue[i];
    let t = temperature[i];
    let gain = conduction(cell, t, CONDUCTIVITY[kind]) + heating[i];

    // BEGIN SOLUTION: Compute result[i].
    result[i] = t + params.dt * warming(kind, t, gain);
    // END SOLUTION
}

// Here temperature holds the guess, and result holds T, to be updated in place.
@compute @workgroup_size(16, 4, 4)
fn correct(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let cell = vec3i(id);
    if (any(cell >= vec3i(n))) {
        return;
    }
    let i = (cell.z * n + cell.y) * n + cell.x;
    let kind = tissue[i];
    let guess = temperature[i];
    let gain = conduction(cell, guess, CONDUCTIVITY[kind]) + heating[i];

    // BEGIN SOLUTION: Update result[i].
    result[i] = 0.5 * (result[i] + guess + params.dt * warming(kind, guess, gain));
    // END SOLUTION
}
