// Workgroups cannot wait for each other, so a second dispatch adds up their sums.
// @buffer values 4096 indices
// @buffer partial 64
// @buffer total 1
// @dispatch sum_groups 64
// @dispatch sum_partials 1

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> partial: array<u32>;
@group(0) @binding(2) var<storage, read_write> total: array<u32>;

var<workgroup> tile: array<u32, 64>;

fn group_sum(lane: u32, value: u32) -> u32 {
    tile[lane] = value;
    workgroupBarrier();
    for (var stride = 32u; stride > 0; stride /= 2) {
        if lane < stride {
            tile[lane] += tile[lane + stride];
        }
        workgroupBarrier();
    }
    return tile[0];
}

@compute @workgroup_size(64)
fn sum_groups(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let sum = group_sum(lane, values[group.x * 64 + lane]);
    if lane == 0 {
        partial[group.x] = sum;
    }
}

@compute @workgroup_size(64)
fn sum_partials(@builtin(local_invocation_index) lane: u32) {
    let sum = group_sum(lane, partial[lane]);
    if lane == 0 {
        total[0] = sum;
    }
}
