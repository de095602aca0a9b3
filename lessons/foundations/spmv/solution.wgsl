// All three kernels are launched with a thread for each of the n rows. Each uses its own set of bindings.

struct Rows {
    n: u32,
}

struct Slots {
    n: u32,
    longest: u32,
}

// For multiply_csr and csr_to_ell.
@group(0) @binding(0) var<storage, read> starts: array<u32>;
@group(0) @binding(1) var<storage, read> columns: array<u32>;
@group(0) @binding(2) var<storage, read> values: array<f32>;

@group(0) @binding(3) var<storage, read> x_csr: array<f32>;
@group(0) @binding(4) var<storage, read_write> y_csr: array<f32>;
@group(0) @binding(5) var<uniform> csr: Rows;

@compute @workgroup_size(256)
fn multiply_csr(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    if (row >= csr.n) {
        return;
    }
    // BEGIN SOLUTION: Sum this row's entries, each times its element of x_csr.
    var sum = 0.0;
    let end = starts[row + 1u];
    for (var entry = starts[row]; entry < end; entry++) {
        sum += values[entry] * x_csr[columns[entry]];
    }
    y_csr[row] = sum;
    // END SOLUTION
}

// These have n * longest slots each, and start unset. multiply_ell gets them as ell_columns and ell_values.
@group(0) @binding(3) var<storage, read_write> new_columns: array<u32>;
@group(0) @binding(4) var<storage, read_write> new_values: array<f32>;
@group(0) @binding(5) var<uniform> slots: Slots;

@compute @workgroup_size(256)
fn csr_to_ell(@builtin(global_invocation_id) id: vec3u) {
    let n = slots.n;
    let row = id.x;
    if (row >= n) {
        return;
    }
    // BEGIN SOLUTION: Fill all of this row's slots: its entries first, and then padding.
    let start = starts[row];
    let count = starts[row + 1u] - start;
    for (var k = 0u; k < slots.longest; k++) {
        // Padding is 0 times an element of x that exists, and that is likely to be in the cache.
        var column = row;
        var value = 0.0;
        if (k < count) {
            column = columns[start + k];
            value = values[start + k];
        }
        new_columns[k * n + row] = column;
        new_values[k * n + row] = value;
    }
    // END SOLUTION
}

@group(0) @binding(0) var<storage, read> ell_columns: array<u32>;
@group(0) @binding(1) var<storage, read> ell_values: array<f32>;
@group(0) @binding(2) var<storage, read> x_ell: array<f32>;
@group(0) @binding(3) var<storage, read_write> y_ell: array<f32>;
@group(0) @binding(4) var<uniform> ell: Slots;

@compute @workgroup_size(256)
fn multiply_ell(@builtin(global_invocation_id) id: vec3u) {
    let n = ell.n;
    let row = id.x;
    if (row >= n) {
        return;
    }
    // BEGIN SOLUTION: Sum this row's slots, each times its element of x_ell.
    var sum = 0.0;
    for (var k = 0u; k < ell.longest; k++) {
        sum += ell_values[k * n + row] * x_ell[ell_columns[k * n + row]];
    }
    y_ell[row] = sum;
    // END SOLUTION
}
