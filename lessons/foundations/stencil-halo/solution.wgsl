const BLOCK = 256;
const RADIUS = 3;

struct Params {
    n: i32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> tile: array<f32, BLOCK + 2 * RADIUS>;

// Launched with at least params.n threads in all.
@compute @workgroup_size(BLOCK)
fn window_sum(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) group: vec3u) {
    // Signed, since the halo reaches below element 0.
    let t = i32(local);
    let start = i32(group.x) * BLOCK;
    // BEGIN SOLUTION: Fill the tile, halo and all. Then sum this thread's window from it.
    for (var slot = t; slot < BLOCK + 2 * RADIUS; slot += BLOCK) {
        let i = start + slot - RADIUS;
        var value = 0.0;
        if (i >= 0 && i < params.n) {
            value = x[i];
        }
        tile[slot] = value;
    }
    workgroupBarrier();

    if (start + t < params.n) {
        var sum = 0.0;
        for (var d = 0; d <= 2 * RADIUS; d++) {
            sum += tile[t + d];
        }
        y[start + t] = sum;
    }
    // END SOLUTION
}
