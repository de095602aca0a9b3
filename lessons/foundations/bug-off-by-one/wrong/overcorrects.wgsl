// Fails with never-written: the guard now keeps out the last step too.
struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> samples: array<f32>;
@group(0) @binding(1) var<storage, read_write> steps: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(256)
fn difference(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i < params.n - 1u) {
        steps[i] = samples[i + 1u] - samples[i];
    }
}
