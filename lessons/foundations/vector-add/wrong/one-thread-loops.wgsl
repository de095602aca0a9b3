// Fails with budget: one thread does all the work, a float to a sector.
struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;

@compute @workgroup_size(256)
fn vector_add(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i == 0u) {
        for (var j = 0u; j < params.n; j++) {
            c[j] = a[j] + b[j];
        }
    }
}
