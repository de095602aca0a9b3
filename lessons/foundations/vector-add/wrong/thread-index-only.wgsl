// Fails with never-written: every block works on the first 256 elements.
struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;

@compute @workgroup_size(256)
fn vector_add(@builtin(local_invocation_id) id: vec3u) {
    let i = id.x;
    if (i < params.n) {
        c[i] = a[i] + b[i];
    }
}
