const BLOCK = 256u;
const BINS = 64u;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> bins: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> params: Params;

// Workgroup memory starts at zero in WGSL, and the exercise has cleared bins.
var<workgroup> block_bins: array<atomic<u32>, BINS>;

// Launched with one workgroup for every 1024 values.
@compute @workgroup_size(BLOCK)
fn histogram(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) t: u32,
    @builtin(num_workgroups) groups: vec3u,
) {
    // BEGIN SOLUTION: Count this workgroup's values into block_bins, and add it to bins.
    for (var i = id.x; i < params.n; i += groups.x * BLOCK) {
        atomicAdd(&block_bins[values[i] / 4u], 1u);
    }
    workgroupBarrier();

    if (t < BINS) {
        atomicAdd(&bins[t], atomicLoad(&block_bins[t]));
    }
    // END SOLUTION
}
