const BLOCK = 256u;

struct Params {
    count: u32,
}

@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> maxima: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> slots: array<f32, BLOCK>;

@compute @workgroup_size(BLOCK)
fn block_max(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let i = group.x * BLOCK + t;
    // BEGIN SOLUTION: Fill slots, fold it in half until one value is left, and store that.
    slots[t] = values[select(0u, i, i < params.count)];
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if (t < stride) {
            slots[t] = max(slots[t], slots[t + stride]);
        }
    }
    if (t == 0u) {
        maxima[group.x] = slots[0];
    }
    // END SOLUTION
}
