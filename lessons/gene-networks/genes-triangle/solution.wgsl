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
    // BEGIN SOLUTION: Work out this workgroup's tile if it is not below the diagonal, and store it twice.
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
    // END SOLUTION
}
