const MOST_STEPS = 256;

struct Params {
    width: u32,
    height: u32,
    centre_x: f32,
    centre_y: f32,
    pixel: f32,
}

@group(0) @binding(0) var<storage, read_write> steps: array<i32>;
@group(0) @binding(1) var<uniform> params: Params;

fn escape_steps(cx: f32, cy: f32) -> i32 {
    var count = 0;
    // BEGIN SOLUTION: From z = 0, count the steps taken while |z| is at most 2, up to MOST_STEPS.
    var x = 0.0;
    var y = 0.0;
    while (count < MOST_STEPS && x * x + y * y <= 4.0) {
        let next_x = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next_x;
        count++;
    }
    // END SOLUTION
    return count;
}

// Launched with one workgroup for each patch of 32 x 8 pixels.
@compute @workgroup_size(32, 8)
fn mandelbrot(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    let lane = local.x;
    let warp = local.y;
    var column = group.x * 32u;
    var row = group.y * 8u;
    // BEGIN SOLUTION: Move column and row from the patch's corner to this thread's pixel.
    // The eight warps lie four across and two high, and each covers 8 x 4 pixels.
    column += warp % 4u * 8u + lane % 8u;
    row += warp / 4u * 4u + lane / 8u;
    // END SOLUTION

    if (column < params.width && row < params.height) {
        let cx = params.centre_x + (f32(column) + 0.5 - 0.5 * f32(params.width)) * params.pixel;
        let cy = params.centre_y + (f32(row) + 0.5 - 0.5 * f32(params.height)) * params.pixel;
        steps[row * params.width + column] = escape_steps(cx, cy);
    }
}
