const BLOCK = 256u;
const RUN = 512u;
const LARGEST_KEY = 0xffffffffu;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read_write> keys: array<u32>;
@group(0) @binding(1) var<uniform> params: Params;

var<workgroup> tile: array<u32, RUN>;

// Launched with one workgroup for each run.
@compute @workgroup_size(BLOCK)
fn sort_runs(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let n = params.n;
    let start = group.x * RUN;
    // BEGIN SOLUTION: Load the run and pad it, take it through the 45 stages, and store it.
    for (var slot = t; slot < RUN; slot += BLOCK) {
        var key = LARGEST_KEY;
        if (start + slot < n) {
            key = keys[start + slot];
        }
        tile[slot] = key;
    }
    workgroupBarrier();

    for (var size = 2u; size <= RUN; size *= 2u) {
        for (var stride = size / 2u; stride > 0u; stride /= 2u) {
            // Slot number t among those whose `stride` bit is clear.
            let low = 2u * t - (t & (stride - 1u));
            let high = low + stride;
            let is_rising = (low & size) == 0u;
            let a = tile[low];
            let b = tile[high];
            tile[low] = select(max(a, b), min(a, b), is_rising);
            tile[high] = select(min(a, b), max(a, b), is_rising);
            workgroupBarrier();
        }
    }

    for (var slot = t; slot < RUN && start + slot < n; slot += BLOCK) {
        keys[start + slot] = tile[slot];
    }
    // END SOLUTION
}
