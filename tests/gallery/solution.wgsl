struct Params {
    n: i32,
    a: f32,
    poked: i32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<storage, read_write> trail: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;

@compute @workgroup_size(64)
fn saxpy(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i >= params.n) { return; }
    y[i] += params.a * x[i];
    trail[i] = f32(i);
    if (i == params.poked) { y[i] = -1000.0; }
}
