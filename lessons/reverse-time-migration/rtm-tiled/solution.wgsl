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

// The pressure at any place: beyond the grid it is zero. As a u32, a negative number is huge.
fn at(x: i32, y: i32) -> f32 {
    if (u32(x) < u32(params.width) && u32(y) < u32(params.depth)) {
        return now[y * params.width + x];
    }
    return 0.0;
}

// BEGIN SOLUTION: Declare the tile.
const TILE = 16;
// A warp spans two rows. With 48 floats between them, they fall in different halves of the banks.
const PITCH = 48;
var<workgroup> tile: array<array<f32, PITCH>, TILE + 2 * RADIUS>;
// END SOLUTION

// Launched with enough workgroups to cover width x depth.
@compute @workgroup_size(16, 16)
fn wave_step(@builtin(global_invocation_id) id: vec3u,
             @builtin(local_invocation_id) local: vec3u) {
    let x = i32(id.x);
    let y = i32(id.y);

    // BEGIN SOLUTION: Fill the tile from now, with its halo, and compute next from that.
    let column = i32(local.x) + RADIUS;
    let row = i32(local.y) + RADIUS;

    // Invocations beyond the grid take part too: their zeros are their neighbours' halo.
    let here = at(x, y);
    tile[row][column] = here;
    if (local.x < RADIUS) {
        tile[row][column - RADIUS] = at(x - RADIUS, y);
        tile[row][column + TILE] = at(x + TILE, y);
    }
    if (local.y < RADIUS) {
        tile[row - RADIUS][column] = at(x, y - RADIUS);
        tile[row + TILE][column] = at(x, y + TILE);
    }
    workgroupBarrier();

    if (x >= params.width || y >= params.depth) {
        return;
    }
    let i = y * params.width + x;
    var push = 2.0 * WEIGHTS[0] * here;
    for (var k = 1; k <= RADIUS; k++) {
        push += WEIGHTS[k] * (tile[row][column - k] + tile[row][column + k]
            + tile[row - k][column] + tile[row + k][column]);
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
    let i = i32(id.x);
    if (i < slot.cells) {
        image[i] += history[slot.t * slot.cells + i] * wave[i];
    }
}
