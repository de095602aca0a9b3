// Fails with out-of-bounds: the loads come before the guard.
struct Params {
    n: u32,
    a: f32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(256)
fn saxpy(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    let updated = params.a * x[i] + y[i];
    if (i < params.n) {
        y[i] = updated;
    }
}
