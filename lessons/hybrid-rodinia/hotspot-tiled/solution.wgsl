/* HOST SCRIPT
let now = temperature;
let next = spare;
let done = 0;
while done < steps {
    let arguments = [now, power, next, width, height, gain, leak];
    if steps - done >= 2 {
        // BEGIN SOLUTION: Launch two_steps, with a block for each tile of 14 x 14 cells.
        launch("two_steps", [ceil_div(width, 14), ceil_div(height, 14)], [16, 16], arguments);
        // END SOLUTION
        done += 2;
    } else {
        launch("one_step", [ceil_div(width, 16), ceil_div(height, 16)], [16, 16], arguments);
        done += 1;
    }
    let old = now; now = next; next = old;

    // Only the application draws.
    if draw_every > 0 && done % draw_every == 0 {
        copy(next, now);
        frame();
    }
}
// Both maps now hold the result, whichever of them is `temperature`.
copy(next, now);
*/

const BLOCK = 16;
const TILE = BLOCK - 2;

struct Params {
    width: i32,
    height: i32,
    gain: f32,
    leak: f32,
}

@group(0) @binding(0) var<storage, read> now: array<f32>;
@group(0) @binding(1) var<storage, read> power: array<f32>;
@group(0) @binding(2) var<storage, read_write> next: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;

// Cell i's next temperature, from its own and the sum of its four neighbours'.
fn advance(i: i32, t: f32, neighbours: f32) -> f32 {
    return t + params.gain * (power[i] + 0.1 * (neighbours - 4.0 * t) + params.leak * (80.0 - t));
}

fn next_of(row: i32, column: i32) -> f32 {
    let i = row * params.width + column;
    let neighbours = now[select(i, i - params.width, row > 0)] + now[select(i, i + params.width, row < params.height - 1)]
                   + now[select(i, i - 1, column > 0)] + now[select(i, i + 1, column < params.width - 1)];
    return advance(i, now[i], neighbours);
}

// Launched with enough workgroups to cover width x height.
@compute @workgroup_size(BLOCK, BLOCK)
fn one_step(@builtin(global_invocation_id) id: vec3u) {
    let column = i32(id.x);
    let row = i32(id.y);
    if (column < params.width && row < params.height) {
        next[row * params.width + column] = next_of(row, column);
    }
}

var<workgroup> between: array<array<f32, BLOCK>, BLOCK>;

// Launched with a workgroup for each tile of TILE x TILE cells.
@compute @workgroup_size(BLOCK, BLOCK)
fn two_steps(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    // BEGIN SOLUTION: Take one step on the tile and a ring around it, and a second on the tile alone.
    let x = i32(local.x);
    let y = i32(local.y);
    let column = i32(group.x) * TILE + x - 1;
    let row = i32(group.y) * TILE + y - 1;

    // An invocation beyond the chip repeats the edge's cell, which is just what the second step needs there.
    let t = next_of(clamp(row, 0, params.height - 1), clamp(column, 0, params.width - 1));
    between[y][x] = t;
    workgroupBarrier();

    if (x >= 1 && x <= TILE && y >= 1 && y <= TILE && column < params.width && row < params.height) {
        let i = row * params.width + column;
        let neighbours = between[y - 1][x] + between[y + 1][x] + between[y][x - 1] + between[y][x + 1];
        next[i] = advance(i, t, neighbours);
    }
    // END SOLUTION
}
