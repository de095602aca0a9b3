// Fails with out-of-bounds: the load is mended, but thread n still stores.
struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> samples: array<f32>;
@group(0) @binding(1) var<storage, read_write> steps: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(256)
fn difference(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i <= params.n) {
        steps[i] = samples[min(i + 1u, params.n)] - samples[i];
    }
}
