const BLOCK = 256u;

struct Params {
    n: u32,
    width: f32,
}

@group(0) @binding(0) var<storage, read_write> sums: array<f32>;
@group(0) @binding(1) var<uniform> params: Params;

var<workgroup> partial: array<f32, BLOCK>;

// Every thread t of the workgroup must call this. Thread 0 gets the sum of their values.
fn block_sum(t: u32, value: f32) -> f32 {
    partial[t] = value;
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
    }
    return partial[t];
}

// Launched with perhaps far fewer than n threads in all.
@compute @workgroup_size(BLOCK)
fn sum_strips(
    @builtin(local_invocation_index) t: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let n = params.n;
    let width = params.width;
    // BEGIN SOLUTION: Sum the areas of this thread's strips, and store the workgroup's total in sums.
    var heights = 0.0;
    for (var strip = group.x * BLOCK + t; strip < n; strip += groups.x * BLOCK) {
        let x = (f32(strip) + 0.5) * width;
        heights += 4.0 / (1.0 + x * x);
    }

    let total = block_sum(t, heights);
    if (t == 0u) {
        sums[group.x] = total * width;
    }
    // END SOLUTION
}

struct Finish {
    count: u32,
}

// all_sums is the buffer that sum_strips calls sums.
@group(0) @binding(0) var<storage, read> all_sums: array<f32>;
@group(0) @binding(1) var<storage, read_write> area: array<f32>;
@group(0) @binding(2) var<uniform> finish: Finish;

// Launched with one workgroup.
@compute @workgroup_size(BLOCK)
fn sum_blocks(@builtin(local_invocation_index) t: u32) {
    var mine = 0.0;
    for (var i = t; i < finish.count; i += BLOCK) {
        mine += all_sums[i];
    }
    let total = block_sum(t, mine);
    if (t == 0u) {
        area[0] = total;
    }
}
