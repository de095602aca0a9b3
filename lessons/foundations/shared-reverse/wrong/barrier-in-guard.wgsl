// Fails with compile-error: WGSL refuses a barrier that only some threads reach.
const BLOCK = 256u;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(0) @binding(1) var<uniform> params: Params;

var<workgroup> tile: array<f32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn reverse_blocks(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let start = group.x * BLOCK;
    let count = min(BLOCK, params.n - start);

    if (t < count) {
        tile[t] = data[start + t];
        workgroupBarrier();
        data[start + t] = tile[count - 1u - t];
    }
}
