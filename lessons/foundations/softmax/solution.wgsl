const BLOCK = 256u;
const PER_THREAD = 4u;
const LOWEST = -3.4e38f;

struct Params {
    columns: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> partial: array<f32, BLOCK>;

// Every thread t of the workgroup must call this, and each gets the largest of their values, or their sum.
fn across_block(t: u32, value: f32, is_maximum: bool) -> f32 {
    var result = value;
    // BEGIN SOLUTION: Reduce in partial, and leave it safe for the next call to overwrite.
    partial[t] = value;
    workgroupBarrier();
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        if (t < stride) {
            let own = partial[t];
            let other = partial[t + stride];
            if (is_maximum) {
                partial[t] = max(own, other);
            } else {
                partial[t] = own + other;
            }
        }
        workgroupBarrier();
    }
    result = partial[0];
    // Thread 0 must not begin the next reduction before all have read this one.
    workgroupBarrier();
    // END SOLUTION
    return result;
}

// Launched with one workgroup for each row. columns is at most BLOCK * PER_THREAD.
@compute @workgroup_size(BLOCK)
fn softmax(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let columns = params.columns;
    let start = group.x * columns;
    // BEGIN SOLUTION: Load this thread's scores, find the row's maximum and then its sum, and store.
    // These loops unroll, so every index is a constant and the array lives in registers.
    var mine: array<f32, PER_THREAD>;
    var largest = LOWEST;
    for (var k = 0u; k < PER_THREAD; k++) {
        let column = k * BLOCK + t;
        if (column < columns) {
            mine[k] = x[start + column];
            largest = max(largest, mine[k]);
        }
    }
    largest = across_block(t, largest, true);

    var sum = 0.0;
    for (var k = 0u; k < PER_THREAD; k++) {
        if (k * BLOCK + t < columns) {
            mine[k] = exp(mine[k] - largest);
            sum += mine[k];
        }
    }
    sum = across_block(t, sum, false);

    for (var k = 0u; k < PER_THREAD; k++) {
        let column = k * BLOCK + t;
        if (column < columns) {
            y[start + column] = mine[k] / sum;
        }
    }
    // END SOLUTION
}
