// Fails with budget: all seven terms come from global memory.
const BLOCK = 256;
const RADIUS = 3;

struct Params {
    n: i32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(BLOCK)
fn window_sum(@builtin(local_invocation_index) local: u32, @builtin(workgroup_id) group: vec3u) {
    let t = i32(local);
    let start = i32(group.x) * BLOCK;
    if (start + t < params.n) {
        var sum = 0.0;
        for (var d = 0; d <= 2 * RADIUS; d++) {
            let i = start + t + d - RADIUS;
            if (i >= 0 && i < params.n) {
                sum += x[i];
            }
        }
        y[start + t] = sum;
    }
}
