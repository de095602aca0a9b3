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

const TILE = 16;
// A warp spans two rows. With 48 floats between them, they fall in different halves of the banks.
const PITCH = 48;
var<workgroup> tile: array<array<f32, PITCH>, TILE + 2 * RADIUS>;

// The pressure at any place: beyond the grid it is zero. As a u32, a negative number is huge.
fn at(x: i32, y: i32, p: Params) -> f32 {
    if (u32(x) < u32(p.width) && u32(y) < u32(p.depth)) {
        return now[y * p.width + x];
    }
    return 0.0;
}

// The tiled step. It gives the next pressure at (x, y), or 0 beyond the grid.
// It has a barrier, so every invocation of the workgroup must call it.
fn advance(x: i32, y: i32, local: vec3u, p: Params) -> f32 {
    let column = i32(local.x) + RADIUS;
    let row = i32(local.y) + RADIUS;

    // Invocations beyond the grid take part too: their zeros are their neighbours' halo.
    let here = at(x, y, p);
    tile[row][column] = here;
    if (local.x < RADIUS) {
        tile[row][column - RADIUS] = at(x - RADIUS, y, p);
        tile[row][column + TILE] = at(x + TILE, y, p);
    }
    if (local.y < RADIUS) {
        tile[row - RADIUS][column] = at(x, y - RADIUS, p);
        tile[row + TILE][column] = at(x, y + TILE, p);
    }
    workgroupBarrier();

    if (x >= p.width || y >= p.depth) {
        return 0.0;
    }
    let i = y * p.width + x;
    var push = 2.0 * WEIGHTS[0] * here;
    for (var k = 1; k <= RADIUS; k++) {
        push += WEIGHTS[k] * (tile[row][column - k] + tile[row][column + k]
            + tile[row - k][column] + tile[row + k][column]);
    }
    if (y == p.survey_row) {
        push += traces[p.t * p.width + x];
    }
    let courant = speed[i] * DT_OVER_H;
    let d = damping[i];
    return d * (2.0 * here - d * before[i] + courant * courant * push);
}

// Launched with enough workgroups to cover width x depth.
@compute @workgroup_size(16, 16)
fn wave_step(@builtin(global_invocation_id) id: vec3u,
             @builtin(local_invocation_id) local: vec3u) {
    let x = i32(id.x);
    let y = i32(id.y);
    let value = advance(x, y, local, params);
    if (x < params.width && y < params.depth) {
        next[y * params.width + x] = value;
    }
}

struct Slot {
    cells: i32,
    t: i32,
}

// Variables may share a binding, as long as no kernel uses both.
@group(0) @binding(0) var<storage, read> wave: array<f32>;
@group(0) @binding(1) var<storage, read_write> snapshots: array<f32>;
@group(0) @binding(2) var<uniform> kept: Slot;
@group(0) @binding(2) var<storage, read_write> sums: array<f32>;
@group(0) @binding(3) var<uniform> slot: Slot;

// These two are launched with enough workgroups to cover the cells.
@compute @workgroup_size(256)
fn keep(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i < kept.cells) {
        snapshots[kept.t * kept.cells + i] = wave[i];
    }
}

// It has wave, snapshots, sums and slot.
@compute @workgroup_size(256)
fn correlate(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i < slot.cells) {
        sums[i] += snapshots[slot.t * slot.cells + i] * wave[i];
    }
}

// migrate_step has bindings 0 to 5, and then these. Its numbers are in backward, not in params.
@group(0) @binding(6) var<storage, read> history: array<f32>;
@group(0) @binding(7) var<storage, read_write> image: array<f32>;
@group(0) @binding(8) var<uniform> backward: Params;

@compute @workgroup_size(16, 16)
fn migrate_step(@builtin(global_invocation_id) id: vec3u,
                @builtin(local_invocation_id) local: vec3u) {
    // BEGIN SOLUTION: Advance the receiver wave, and add its product with the source wave to the image.
    let x = i32(id.x);
    let y = i32(id.y);
    let value = advance(x, y, local, backward);
    if (x < backward.width && y < backward.depth) {
        let i = y * backward.width + x;
        next[i] = value;
        // The value is still in a register, so the image gets it for nothing.
        image[i] += history[backward.t * backward.width * backward.depth + i] * value;
    }
    // END SOLUTION
}

/* HOST SCRIPT
let grid = [ceil_div(width, 16), ceil_div(depth, 16)];
let block = [16, 16];
let cells = width * depth;
let before = first;
let now = second;
let next = third;
zero(receiver_wave);

// Forward: fire the shot, and keep the wave at every step.
copy(before, ambient);
copy(now, ambient);
for t in 0..steps {
    launch("keep", ceil_div(cells, 256), 256, [now, history, cells, t]);
    launch("wave_step", grid, block, [before, now, next, speed, damping, shot, width, depth, survey_row, t]);
    let oldest = before; before = now; now = next; next = oldest;
    if frame_every > 0 && t % frame_every == 0 { copy(source_wave, now); frame(); }
}
copy(source_wave, now);

// Backward: play the records from last to first, and add to the image.
copy(before, ambient);
copy(now, ambient);
for done in 0..steps {
    let t = steps - 1 - done;
    // BEGIN SOLUTION: With one launch, take step t of the receiver wave and add to the image.
    launch("migrate_step", grid, block,
           [before, now, next, speed, damping, records, history, image, width, depth, survey_row, t]);
    // END SOLUTION
    let oldest = before; before = now; now = next; next = oldest;
    if frame_every > 0 && t % frame_every == 1 { copy(receiver_wave, now); frame(); }
}
copy(receiver_wave, now);
*/
