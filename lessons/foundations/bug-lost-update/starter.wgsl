const RADIUS = 1000;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> darts: array<i32>;
@group(0) @binding(1) var<storage, read_write> hits: array<i32>;
@group(0) @binding(2) var<uniform> params: Params;

// Dart i landed at (darts[2 * i], darts[2 * i + 1]). hits starts at zero.
// Launched with at least n threads in all.
@compute @workgroup_size(256)
fn count_hits(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i < params.n) {
        let x = darts[2u * i];
        let y = darts[2u * i + 1u];
        if (x * x + y * y < RADIUS * RADIUS) {
            hits[0] += 1;
        }
    }
}
