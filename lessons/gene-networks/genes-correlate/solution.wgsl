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
    // BEGIN SOLUTION: Centre this gene's column, scale it to length 1, and store it in new_z.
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
    // END SOLUTION
}

// Each kernel has bindings of its own. z is the buffer that standardise calls new_z.
@group(0) @binding(0) var<storage, read> z: array<f32>;
@group(0) @binding(1) var<storage, read_write> correlation: array<f32>;

// Launched with enough workgroups to cover genes x genes.
@compute @workgroup_size(16, 16)
fn correlate(@builtin(global_invocation_id) id: vec3u) {
    // BEGIN SOLUTION: Store the dot product of two columns of z.
    let column = id.x;
    let row = id.y;
    if (row >= data.genes || column >= data.genes) {
        return;
    }
    var sum = 0.0;
    for (var s = 0u; s < data.samples; s++) {
        sum += z[s * data.genes + row] * z[s * data.genes + column];
    }
    correlation[row * data.genes + column] = sum;
    // END SOLUTION
}
