struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

// Launched with 2 workgroups, whatever n is.
@compute @workgroup_size(128)
fn relu(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    // BEGIN SOLUTION: Loop over this thread's share of the elements.
    let stride = groups.x * 128u;
    for (var i = id.x; i < params.n; i += stride) {
        y[i] = max(x[i], 0.0);
    }
    // END SOLUTION
}
