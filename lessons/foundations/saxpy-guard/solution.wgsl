struct Params {
    n: u32,
    a: f32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

// Launched with (n + 255) / 256 workgroups.
@compute @workgroup_size(256)
fn saxpy(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Update this thread's element of y, if it has one.
    let i = id.x;
    if (i < params.n) {
        y[i] = params.a * x[i] + y[i];
    }
    // END SOLUTION
}
