// Fails with race: a step reads what the step before may not have written.
const BLOCK = 256u;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> partial: array<f32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn block_sums(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let i = group.x * BLOCK + t;
    var value = 0.0;
    if (i < params.n) {
        value = x[i];
    }
    partial[t] = value;
    workgroupBarrier();

    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
    }

    if (t == 0u) {
        sums[group.x] = partial[0];
    }
}
