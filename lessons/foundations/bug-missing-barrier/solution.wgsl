const BLOCK = 256u;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> tile: array<f32, BLOCK>;

// Launched with one workgroup for each run.
@compute @workgroup_size(BLOCK)
fn delta_encode(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let i = group.x * BLOCK + t;
    if (i < params.n) {
        tile[t] = x[i];
    }
    workgroupBarrier();
    if (i < params.n) {
        var before = 0.0;
        if (t > 0u) {
            before = tile[t - 1u];
        }
        y[i] = tile[t] - before;
    }
}
