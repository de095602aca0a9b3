struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read> y: array<f32>;
@group(0) @binding(2) var<storage, read_write> lengths: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;

@compute @workgroup_size(256)
fn measure(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Find this thread's index i. If it is below params.n, compute lengths[i].
    let i = id.x;
    if (i < params.n) {
        lengths[i] = sqrt(x[i] * x[i] + y[i] * y[i]);
    }
    // END SOLUTION
}
