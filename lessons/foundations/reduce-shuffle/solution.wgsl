enable subgroups;

const BLOCK = 256u;
const PER_THREAD = 16u;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

// A subgroup has from 4 to 128 lanes, so there can be as many as BLOCK / 4 of them.
var<workgroup> totals: array<f32, BLOCK / 4u>;

// Launched with one workgroup for each element of sums.
@compute @workgroup_size(BLOCK)
fn block_sums(
    @builtin(local_invocation_index) t: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(subgroup_invocation_id) lane: u32,
    @builtin(subgroup_size) lanes: u32,
    @builtin(subgroup_id) warp: u32,
    @builtin(num_subgroups) warps: u32,
) {
    let start = group.x * BLOCK * PER_THREAD;
    // BEGIN SOLUTION: Sum this thread's elements, then the subgroup's, then the workgroup's.
    var sum = 0.0;
    for (var turn = 0u; turn < PER_THREAD; turn++) {
        let i = start + turn * BLOCK + t;
        var value = 0.0;
        if (i < params.n) {
            value = x[i];
        }
        sum += value;
    }

    for (var offset = lanes / 2u; offset > 0u; offset /= 2u) {
        sum += subgroupShuffleDown(sum, offset);
    }
    if (lane == 0u) {
        totals[warp] = sum;
    }
    workgroupBarrier();

    // There may be more totals than one subgroup has lanes, so a plain loop adds them.
    if (t == 0u) {
        var total = 0.0;
        for (var k = 0u; k < warps; k++) {
            total += totals[k];
        }
        sums[group.x] = total;
    }
    // END SOLUTION
}
