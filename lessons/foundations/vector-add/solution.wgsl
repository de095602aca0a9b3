struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;

// Launched with at least params.n threads in all.
@compute @workgroup_size(256)
fn vector_add(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Find this thread's index i. If it is below params.n, compute c[i].
    let i = id.x;
    if (i < params.n) {
        c[i] = a[i] + b[i];
    }
    // END SOLUTION
}
