const BLOCK = 32u;

struct Size {
    n: u32,
}

struct Step {
    n: u32,
    k: u32,
}

var<workgroup> partial: array<f32, BLOCK>;

// The sum of all the workgroup's values. Every invocation must call it, and only once.
fn workgroup_sum(t: u32, value: f32) -> f32 {
    partial[t] = value;
    workgroupBarrier();
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        workgroupBarrier();
    }
    return partial[0];
}

// In all that follows, id.z picks one n x n matrix of the batch, with its vectors.
// Each kernel has bindings of its own, so a buffer can go by several names.

@group(0) @binding(0) var<storage, read> correlations: array<f32>;
@group(0) @binding(1) var<storage, read> thresholds: array<f32>;
@group(0) @binding(2) var<storage, read_write> networks: array<f32>;
@group(0) @binding(3) var<uniform> thresholding: Size;

@compute @workgroup_size(256)
fn apply_threshold(@builtin(global_invocation_id) id: vec3u) {
    let entries = thresholding.n * thresholding.n;
    if (id.x < entries) {
        let r = correlations[id.x];
        networks[id.z * entries + id.x] = select(r, 0.0, abs(r) < thresholds[id.z]);
    }
}

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> new_v: array<f32>;
@group(0) @binding(2) var<uniform> block_step: Step;

// Sets v, from index k on, to the unit vector whose mirror clears row k. One workgroup for each matrix.
@compute @workgroup_size(BLOCK)
fn find_mirror(@builtin(global_invocation_id) id: vec3u) {
    let n = block_step.n;
    let k = block_step.k;
    let row = (id.z * n + k) * n;
    var own = 0.0;
    for (var j = k + 1u + id.x; j < n; j += BLOCK) {
        own += a[row + j] * a[row + j];
    }
    let norm = sqrt(workgroup_sum(id.x, own));
    // The norm is added with the first entry's sign, so that nothing cancels. A clear row needs no mirror.
    let first = a[row + k + 1u];
    var scale = 0.0;
    if (norm > 1e-10) {
        scale = 1.0 / sqrt(2.0 * norm * (norm + abs(first)));
    }
    for (var j = k + id.x; j < n; j += BLOCK) {
        let entry = select(a[row + j], first + select(norm, -norm, first < 0.0), j == k + 1u);
        new_v[id.z * n + j] = select(scale * entry, 0.0, j == k);
    }
}

@group(0) @binding(1) var<storage, read> v: array<f32>;
@group(0) @binding(2) var<storage, read_write> p: array<f32>;
@group(0) @binding(3) var<uniform> grid_step: Step;

// Launched with enough workgroups to cover the indices from k to n - 1.
@compute @workgroup_size(BLOCK)
fn multiply(@builtin(global_invocation_id) id: vec3u) {
    let n = grid_step.n;
    let k = grid_step.k;
    // Where this matrix begins in a, and its vectors in v and p.
    let matrix = id.z * n * n;
    let vector = id.z * n;
    let i = k + id.x;
    // BEGIN SOLUTION: Set p[vector + i] to twice element i of the product of a and v.
    if (i >= n) {
        return;
    }
    // Column i equals row i, and a warp can read 32 columns side by side.
    var sum = 0.0;
    for (var j = k + 1u; j < n; j++) {
        sum += a[matrix + j * n + i] * v[vector + j];
    }
    p[vector + i] = 2.0 * sum;
    // END SOLUTION
}

@group(0) @binding(0) var<storage, read> same_v: array<f32>;
@group(0) @binding(1) var<storage, read_write> p_then_w: array<f32>;

// Turns p into w, in place. One workgroup for each matrix, so id.x is below BLOCK.
@compute @workgroup_size(BLOCK)
fn project(@builtin(global_invocation_id) id: vec3u) {
    let n = block_step.n;
    let k = block_step.k;
    let vector = id.z * n;
    // BEGIN SOLUTION: Find the dot product of same_v and p_then_w, and subtract that multiple of same_v.
    var own = 0.0;
    for (var i = k + id.x; i < n; i += BLOCK) {
        own += same_v[vector + i] * p_then_w[vector + i];
    }
    let along = workgroup_sum(id.x, own);
    for (var i = k + id.x; i < n; i += BLOCK) {
        p_then_w[vector + i] -= along * same_v[vector + i];
    }
    // END SOLUTION
}

@group(0) @binding(0) var<storage, read_write> new_a: array<f32>;
@group(0) @binding(2) var<storage, read> w: array<f32>;

// Launched with enough workgroups to cover the rows and columns from k to n - 1.
@compute @workgroup_size(32, 4)
fn update(@builtin(global_invocation_id) id: vec3u) {
    let n = grid_step.n;
    let k = grid_step.k;
    let matrix = id.z * n * n;
    let vector = id.z * n;
    // BEGIN SOLUTION: Update this invocation's entry of new_a in place, from v and w.
    let j = k + id.x;
    let i = k + id.y;
    if (i < n && j < n) {
        new_a[matrix + i * n + j] -= v[vector + i] * w[vector + j] + w[vector + i] * v[vector + j];
    }
    // END SOLUTION
}

@group(0) @binding(1) var<storage, read_write> new_bands: array<f32>;
@group(0) @binding(2) var<uniform> size: Size;

// For each matrix: its diagonal, and then the entries to the left of that, of which the first is zero.
@compute @workgroup_size(BLOCK)
fn gather_bands(@builtin(global_invocation_id) id: vec3u) {
    let n = size.n;
    let i = id.x;
    if (i < n) {
        let on_diagonal = (id.z * n + i) * n + i;
        var left = 0.0;
        if (i > 0u) {
            left = a[on_diagonal - 1u];
        }
        new_bands[id.z * 2u * n + i] = a[on_diagonal];
        new_bands[id.z * 2u * n + n + i] = left;
    }
}
