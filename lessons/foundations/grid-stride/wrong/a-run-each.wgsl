// Fails with budget: each thread takes a run of its own, so a warp reads far apart.
struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

@compute @workgroup_size(128)
fn relu(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let share = (params.n + 255u) / 256u;
    for (var i = id.x * share; i < min((id.x + 1u) * share, params.n); i++) {
        y[i] = max(x[i], 0.0);
    }
}
