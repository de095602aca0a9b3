const HALVINGS = 32;
const TINY = 1e-20;

@group(0) @binding(0) var<storage, read> bands: array<f32>;
@group(0) @binding(1) var<storage, read_write> eigenvalues: array<f32>;
@group(0) @binding(2) var<uniform> params: Size;

// How many eigenvalues of a tridiagonal matrix lie below x.
// Its diagonal is at bands[diagonal + i], and the entries to the left of that at bands[diagonal + n + i].
fn count_below(diagonal: u32, n: u32, x: f32) -> u32 {
    var count = 0u;
    // BEGIN SOLUTION: Count the negative pivots.
    // The first entry to the left is zero, so any pivot will do before the first.
    var pivot = 1.0;
    for (var i = 0u; i < n; i++) {
        let left = bands[diagonal + n + i];
        pivot = bands[diagonal + i] - x - left * left / pivot;
        pivot = select(pivot, -TINY, abs(pivot) < TINY);
        count += u32(pivot < 0.0);
    }
    // END SOLUTION
    return count;
}

// Launched with enough workgroups to cover n. id.z picks the matrix.
@compute @workgroup_size(32)
fn bisect(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let diagonal = id.z * 2u * n;
    let index = id.x;
    if (index >= n) {
        return;
    }
    // BEGIN SOLUTION: Find the eigenvalue that has index others below it, for eigenvalues[id.z * n + index].
    var low = -f32(n);
    var high = f32(n);
    for (var halving = 0; halving < HALVINGS; halving++) {
        let middle = 0.5 * (low + high);
        let is_below = count_below(diagonal, n, middle) > index;
        high = select(high, middle, is_below);
        low = select(middle, low, is_below);
    }
    eigenvalues[id.z * n + index] = 0.5 * (low + high);
    // END SOLUTION
}

// The rest is given: the statistics of the gaps, and the kernels of the earlier exercises.

// Closer eigenvalues count as one. This is well above the rounding errors of 32-bit floats.
const LEAST_GAP = 1e-4;

@group(0) @binding(0) var<storage, read> spectra: array<f32>;
@group(0) @binding(1) var<storage, read_write> ratios: array<f32>;

// The mean ratio of successive gaps. There are few, so one invocation takes a whole matrix.
@compute @workgroup_size(1)
fn gap_ratio(@builtin(global_invocation_id) id: vec3u) {
    var last = 0.0;
    var sum = 0.0;
    var count = 0;
    for (var i = id.z * params.n + 1u; i < (id.z + 1u) * params.n; i++) {
        let gap = spectra[i] - spectra[i - 1u];
        if (gap >= LEAST_GAP) {
            sum += min(gap, last) / max(gap, last);
            count += i32(last > 0.0);
            last = gap;
        }
    }
    ratios[id.z] = sum / f32(max(count, 1));
}

@group(0) @binding(1) var<storage, read_write> gaps: array<f32>;

// For the histogram: each gap of the first matrix, over the mean of the gaps around it.
@compute @workgroup_size(32)
fn scale_gaps(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i + 1u < params.n) {
        let first = max(i, 4u) - 4u;
        let last = min(i + 5u, params.n - 1u);
        let usual = (spectra[last] - spectra[first]) / f32(last - first);
        gaps[i] = (spectra[i + 1u] - spectra[i]) / max(usual, LEAST_GAP);
    }
}

struct Data {
    genes: u32,
    samples: u32,
}

@group(0) @binding(0) var<storage, read> activity: array<f32>;
@group(0) @binding(1) var<storage, read_write> new_z: array<f32>;
@group(0) @binding(2) var<uniform> data: Data;

// Launched with enough workgroups to cover the genes.
@compute @workgroup_size(64)
fn standardise(@builtin(global_invocation_id) id: vec3u) {
    let gene = id.x;
    if (gene >= data.genes) {
        return;
    }
    var sum = 0.0;
    for (var s = 0u; s < data.samples; s++) {
        sum += activity[s * data.genes + gene];
    }
    let mean = sum / f32(data.samples);

    var squares = 0.0;
    for (var s = 0u; s < data.samples; s++) {
        let centred = activity[s * data.genes + gene] - mean;
        squares += centred * centred;
    }
    let scale = inverseSqrt(squares);

    for (var s = 0u; s < data.samples; s++) {
        new_z[s * data.genes + gene] = (activity[s * data.genes + gene] - mean) * scale;
    }
}

// Each kernel has bindings of its own. z is the buffer that standardise calls new_z.
@group(0) @binding(0) var<storage, read> z: array<f32>;
@group(0) @binding(1) var<storage, read_write> correlation: array<f32>;

const TILE = 16u;

// Each holds TILE samples of TILE genes.
var<workgroup> row_genes: array<array<f32, TILE>, TILE>;
var<workgroup> column_genes: array<array<f32, TILE>, TILE>;
// The workgroup's results, with a spare column so that they can be read downwards.
var<workgroup> results: array<array<f32, TILE + 1u>, TILE>;

fn z_or_zero(s: u32, gene: u32) -> f32 {
    if (s < data.samples && gene < data.genes) {
        return z[s * data.genes + gene];
    }
    return 0.0;
}

// Launched with enough workgroups to cover genes x genes.
@compute @workgroup_size(TILE, TILE)
fn correlate(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    let tx = local.x;
    let ty = local.y;
    let left = group.x * TILE;
    let top = group.y * TILE;
    let genes = data.genes;
    if (left < top) {
        return;
    }
    var sum = 0.0;
    for (var first = 0u; first < data.samples; first += TILE) {
        row_genes[ty][tx] = z_or_zero(first + ty, top + tx);
        column_genes[ty][tx] = z_or_zero(first + ty, left + tx);
        workgroupBarrier();
        for (var k = 0u; k < TILE; k++) {
            sum += row_genes[k][ty] * column_genes[k][tx];
        }
        workgroupBarrier();
    }
    if (top + ty < genes && left + tx < genes) {
        correlation[(top + ty) * genes + left + tx] = sum;
    }

    // A tile on the diagonal is its own mirror image.
    if (left == top) {
        return;
    }
    results[ty][tx] = sum;
    workgroupBarrier();
    if (left + ty < genes) {
        correlation[(left + ty) * genes + top + tx] = results[tx][ty];
    }
}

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
    if (i >= n) {
        return;
    }
    // Column i equals row i, and a warp can read 32 columns side by side.
    var sum = 0.0;
    for (var j = k + 1u; j < n; j++) {
        sum += a[matrix + j * n + i] * v[vector + j];
    }
    p[vector + i] = 2.0 * sum;
}

@group(0) @binding(0) var<storage, read> same_v: array<f32>;
@group(0) @binding(1) var<storage, read_write> p_then_w: array<f32>;

// Turns p into w, in place. One workgroup for each matrix, so id.x is below BLOCK.
@compute @workgroup_size(BLOCK)
fn project(@builtin(global_invocation_id) id: vec3u) {
    let n = block_step.n;
    let k = block_step.k;
    let vector = id.z * n;
    var own = 0.0;
    for (var i = k + id.x; i < n; i += BLOCK) {
        own += same_v[vector + i] * p_then_w[vector + i];
    }
    let along = workgroup_sum(id.x, own);
    for (var i = k + id.x; i < n; i += BLOCK) {
        p_then_w[vector + i] -= along * same_v[vector + i];
    }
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
    let j = k + id.x;
    let i = k + id.y;
    if (i < n && j < n) {
        new_a[matrix + i * n + j] -= v[vector + i] * w[vector + j] + w[vector + i] * v[vector + j];
    }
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
