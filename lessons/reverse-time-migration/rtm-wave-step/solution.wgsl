// The time step over the width of a cell: 2 ms / 10 m.
const DT_OVER_H = 0.0002;
// The stencil reaches this far along each axis.
const RADIUS = 4;
// For one axis: the centre, then each distance from it.
const WEIGHTS = array(-205.0 / 72.0, 8.0 / 5.0, -1.0 / 5.0, 8.0 / 315.0, -1.0 / 560.0);

struct Params {
    width: i32,
    depth: i32,
    survey_row: i32,
    t: i32,
}

@group(0) @binding(0) var<storage, read> before: array<f32>;
@group(0) @binding(1) var<storage, read> now: array<f32>;
@group(0) @binding(2) var<storage, read_write> next: array<f32>;
@group(0) @binding(3) var<storage, read> speed: array<f32>;
@group(0) @binding(4) var<storage, read> damping: array<f32>;
@group(0) @binding(5) var<storage, read> traces: array<f32>;
@group(0) @binding(6) var<uniform> params: Params;

// BEGIN SOLUTION: Helper functions can go here.
// The pressure at any place: beyond the grid it is zero. As a u32, a negative number is huge.
fn at(x: i32, y: i32) -> f32 {
    if (u32(x) < u32(params.width) && u32(y) < u32(params.depth)) {
        return now[y * params.width + x];
    }
    return 0.0;
}
// END SOLUTION

// Launched with enough workgroups to cover width x depth.
@compute @workgroup_size(16, 16)
fn wave_step(@builtin(global_invocation_id) id: vec3u) {
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= params.width || y >= params.depth) {
        return;
    }
    let i = y * params.width + x;

    // BEGIN SOLUTION: Compute next[i].
    let here = now[i];
    var push = 2.0 * WEIGHTS[0] * here;
    for (var k = 1; k <= RADIUS; k++) {
        push += WEIGHTS[k] * (at(x - k, y) + at(x + k, y) + at(x, y - k) + at(x, y + k));
    }
    if (y == params.survey_row) {
        push += traces[params.t * params.width + x];
    }
    let courant = speed[i] * DT_OVER_H;
    let d = damping[i];
    next[i] = d * (2.0 * here - d * before[i] + courant * courant * push);
    // END SOLUTION
}

struct Slot {
    cells: i32,
    t: i32,
}

// Variables may share a binding, as long as no kernel uses both.
@group(0) @binding(0) var<storage, read> wave: array<f32>;
@group(0) @binding(1) var<storage, read_write> history: array<f32>;
@group(0) @binding(2) var<uniform> kept: Slot;
@group(0) @binding(2) var<storage, read_write> image: array<f32>;
@group(0) @binding(3) var<uniform> slot: Slot;

// These two are launched with enough workgroups to cover the cells.
@compute @workgroup_size(256)
fn keep(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i < kept.cells) {
        history[kept.t * kept.cells + i] = wave[i];
    }
}

// It has wave, history, image and slot.
@compute @workgroup_size(256)
fn correlate(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Add this step's product to one cell of the image.
    let i = i32(id.x);
    if (i < slot.cells) {
        image[i] += history[slot.t * slot.cells + i] * wave[i];
    }
    // END SOLUTION
}
