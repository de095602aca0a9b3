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

// A workgroup covers TILE x TILE columns of cells, through SLAB planes.
const TILE = 16;
const SLAB = 16;

// The conductivity of the face between two cells: the harmonic mean of theirs.
fn face(k: f32, other: f32) -> f32 { return 2.0 * k * other / (k + other); }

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

// Stores cell i's result: the guess or, when correcting, the next temperature.
fn store(i: i32, euler: f32, correcting: bool) {
    if (correcting) {
        result[i] = 0.5 * (result[i] + euler);
    } else {
        result[i] = euler;
    }
}

// BEGIN SOLUTION: Declare the plane. Helper functions can go here too.
// A cell has its temperature in x and its conductivity in y.
var<workgroup> plane: array<array<vec2f, TILE + 2>, TILE + 2>;

fn inflow(here: vec2f, other: vec2f) -> f32 { return face(here.y, other.y) * (other.x - here.x); }

// Beyond a face of the cube this gives the cell on the face, so that no heat flows.
fn clamped(i: i32) -> i32 { return clamp(i, 0, params.n - 1); }
// END SOLUTION

// A workgroup starts at the cell (TILE * group.x, TILE * group.y, SLAB * group.z).
fn march(group: vec3i, local: vec2i, correcting: bool) {
    let n = params.n;
    let x = group.x * TILE + local.x;
    let y = group.y * TILE + local.y;
    let first = group.z * SLAB;
    let end = min(first + SLAB, n);
    let h = SIDE / f32(n);

    // BEGIN SOLUTION: For each z from first up to end, call store with t + dt * warming(...).
    let column = local.x + 1;
    let row = local.y + 1;
    // Invocations beyond the cube carry a copy of its edge, for their neighbours' sake.
    let own = clamped(y) * n + clamped(x);
    let inside = x < n && y < n;

    // The first 64 also carry one cell of the halo: a row of invocations for each side.
    let side = local.y;
    let halo_column = select(column, side * (TILE + 1), side < 2);
    let halo_row = select((side - 2) * (TILE + 1), column, side < 2);
    let halo = clamped(group.y * TILE + halo_row - 1) * n + clamped(group.x * TILE + halo_column - 1);

    // The invocation's own column of cells passes through these registers.
    var i = clamped(first - 1) * n * n + own;
    var below = vec2f(temperature[i], CONDUCTIVITY[tissue[i]]);
    i = first * n * n + own;
    var kind = tissue[i];
    var here = vec2f(temperature[i], CONDUCTIVITY[kind]);

    for (var z = first; z < end; z++) {
        let next = clamped(z + 1) * n * n + own;
        let next_kind = tissue[next];
        let above = vec2f(temperature[next], CONDUCTIVITY[next_kind]);

        plane[row][column] = here;
        if (side < 4) {
            let j = z * n * n + halo;
            plane[halo_row][halo_column] = vec2f(temperature[j], CONDUCTIVITY[tissue[j]]);
        }
        workgroupBarrier();

        let sum = inflow(here, below) + inflow(here, above)
            + inflow(here, plane[row][column - 1]) + inflow(here, plane[row][column + 1])
            + inflow(here, plane[row - 1][column]) + inflow(here, plane[row + 1][column])
            + select(0.0, here.y * (37.0 - here.x), x == 0);
        // None may overwrite the plane until all have read it.
        workgroupBarrier();

        if (inside) {
            let gain = sum / (h * h) + heating[i];
            store(i, here.x + params.dt * warming(kind, here.x, gain), correcting);
        }
        below = here;
        here = above;
        kind = next_kind;
        i = next;
    }
    // END SOLUTION
}

@compute @workgroup_size(TILE, TILE)
fn predict(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    march(vec3i(group), vec2i(local.xy), false);
}

@compute @workgroup_size(TILE, TILE)
fn correct(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    march(vec3i(group), vec2i(local.xy), true);
}
