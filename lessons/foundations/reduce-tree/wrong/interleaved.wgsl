// Fails with budget: the working threads are spread over every warp.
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

    for (var stride = 1u; stride < BLOCK; stride *= 2u) {
        if (t % (2 * stride) == 0) {
            partial[t] += partial[t + stride];
        }
        workgroupBarrier();
    }

    if (t == 0u) {
        sums[group.x] = partial[0];
    }
}
