struct Params {
    n: u32,
}

// samples has n + 1 elements, and steps has n.
@group(0) @binding(0) var<storage, read> samples: array<f32>;
@group(0) @binding(1) var<storage, read_write> steps: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(256)
fn difference(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i <= params.n) {
        steps[i] = samples[i + 1u] - samples[i];
    }
}
