const BLOCK = 256u;
const RUN = 512u;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> x: array<i32>;
@group(0) @binding(1) var<storage, read_write> y: array<i32>;
@group(0) @binding(2) var<storage, read_write> totals: array<i32>;
@group(0) @binding(3) var<uniform> params: Params;

var<workgroup> tree: array<i32, RUN>;

// Scans each run of x by itself, and stores the run's sum in totals.
// Launched with one workgroup for each run.
@compute @workgroup_size(BLOCK)
fn scan_runs(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let start = group.x * RUN;
    // The slots beyond the end of x keep the zeros that workgroup memory starts with.
    for (var slot = t; slot < RUN && start + slot < params.n; slot += BLOCK) {
        tree[slot] = x[start + slot];
    }
    workgroupBarrier();

    // BEGIN SOLUTION: Sweep up, move the root to totals, and sweep down.
    for (var stride = 1u; stride < RUN; stride *= 2u) {
        let right = (t + 1u) * 2u * stride - 1u;
        if (right < RUN) {
            tree[right] += tree[right - stride];
        }
        workgroupBarrier();
    }

    // Thread 0 alone takes the next step too, so no barrier is needed before it.
    if (t == 0u) {
        totals[group.x] = tree[RUN - 1u];
        tree[RUN - 1u] = 0;
    }

    for (var stride = RUN / 2u; stride > 0u; stride /= 2u) {
        let right = (t + 1u) * 2u * stride - 1u;
        if (right < RUN) {
            let left_sum = tree[right - stride];
            let before = tree[right];
            tree[right - stride] = before;
            tree[right] = before + left_sum;
        }
        workgroupBarrier();
    }
    // END SOLUTION

    for (var slot = t; slot < RUN && start + slot < params.n; slot += BLOCK) {
        y[start + slot] = tree[slot];
    }
}

// offsets holds the sum of all the runs before each. scanned is the buffer that scan_runs calls y.
@group(0) @binding(0) var<storage, read> offsets: array<i32>;
@group(0) @binding(1) var<storage, read_write> scanned: array<i32>;
@group(0) @binding(2) var<uniform> whole: Params;

// Launched with at least n threads.
@compute @workgroup_size(BLOCK)
fn add_offsets(@builtin(global_invocation_id) id: vec3u) {
    if (id.x < whole.n) {
        scanned[id.x] += offsets[id.x / RUN];
    }
}
