const BLOCK = 128;
const PATTERNS = 16;

// The matrix, for each kernel that takes it. Kernels declare their other bindings themselves.
@group(0) @binding(0) var<storage, read> starts: array<i32>;
@group(0) @binding(1) var<storage, read> columns: array<i32>;
@group(0) @binding(2) var<storage, read> values: array<f32>;
@group(0) @binding(3) var<storage, read> diagonal: array<f32>;

@group(0) @binding(4) var<storage, read> p: array<f32>;
@group(0) @binding(5) var<storage, read_write> q: array<f32>;
@group(0) @binding(6) var<uniform> rows: i32;

// q = K p. Launched with enough workgroups for one invocation per row.
@compute @workgroup_size(BLOCK)
fn multiply(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.x);
    // BEGIN SOLUTION: Compute q[row].
    if (row < rows) {
        var sum = diagonal[row] * p[row];
        let end = starts[row + 1];
        for (var k = starts[row]; k < end; k++) {
            sum += values[k] * p[columns[k]];
        }
        q[row] = sum;
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

@group(0) @binding(0) var<storage, read> divisors: array<f32>;
@group(0) @binding(1) var<storage, read> unscaled: array<f32>;
@group(0) @binding(2) var<storage, read_write> scaled: array<f32>;
@group(0) @binding(3) var<uniform> precondition_n: i32;

// z = r / diagonal.
@compute @workgroup_size(BLOCK)
fn precondition(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.x);
    if (row < precondition_n) {
        scaled[row] = unscaled[row] / divisors[row];
    }
}

var<workgroup> slots: array<f32, BLOCK>;

// Gives each of a workgroup's invocations the sum of all their values. The whole workgroup must call it.
fn block_sum(value: f32, t: i32, invocations: i32) -> f32 {
    slots[t] = value;
    workgroupBarrier();
    for (var stride = invocations / 2; stride > 0; stride /= 2) {
        if (t < stride) {
            slots[t] += slots[t + stride];
        }
        workgroupBarrier();
    }
    let sum = slots[0];
    workgroupBarrier();
    return sum;
}

// above / below, or zero once the residual has vanished and that would be 0 / 0.
fn ratio(above: f32, below: f32) -> f32 {
    return select(0.0, above / max(below, 1e-30), below > 1e-30);
}

// The three kernels of conjugate gradients have a workgroup for each pattern that is being solved. Workgroup b
// has pattern first + b, and vector b of p, q, r and z. rz keeps every pattern's r.z of every iteration.

struct Beginning {
    n: i32,
    first: i32,
}

@group(0) @binding(0) var<storage, read> electrodes: array<i32>;
@group(0) @binding(1) var<storage, read> first_q: array<f32>;
@group(0) @binding(2) var<storage, read_write> first_r: array<f32>;
@group(0) @binding(3) var<uniform> beginning: Beginning;

// r = currents - q, where q is K times the first guess.
@compute @workgroup_size(BLOCK)
fn begin(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    let t = i32(index);
    let pattern = beginning.first + i32(group.x);
    let base = i32(group.x) * beginning.n;
    let inlet = electrodes[pattern];
    let outlet = electrodes[(pattern + 1) % PATTERNS];
    for (var i = t; i < beginning.n; i += BLOCK) {
        first_r[base + i] = f32(i == inlet) - f32(i == outlet) - first_q[base + i];
    }
}

struct Iteration {
    n: i32,
    first: i32,
    iteration: i32,
}

@group(0) @binding(0) var<storage, read> turn_r: array<f32>;
@group(0) @binding(1) var<storage, read> turn_z: array<f32>;
@group(0) @binding(2) var<storage, read_write> turn_rz: array<f32>;
@group(0) @binding(3) var<storage, read_write> turn_p: array<f32>;
@group(0) @binding(4) var<uniform> turning: Iteration;

// p = z + beta p.
@compute @workgroup_size(BLOCK)
fn turn(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    let t = i32(index);
    let slot = turning.iteration * PATTERNS + turning.first + i32(group.x);
    let base = i32(group.x) * turning.n;
    var sum = 0.0;
    for (var i = base + t; i < base + turning.n; i += BLOCK) {
        sum += turn_r[i] * turn_z[i];
    }
    sum = block_sum(sum, t, BLOCK);
    if (t == 0) {
        turn_rz[slot] = sum;
    }
    for (var i = base + t; i < base + turning.n; i += BLOCK) {
        var direction = turn_z[i];
        if (turning.iteration > 0) {
            direction += ratio(sum, turn_rz[slot - PATTERNS]) * turn_p[i];
        }
        turn_p[i] = direction;
    }
}

@group(0) @binding(0) var<storage, read> descend_p: array<f32>;
@group(0) @binding(1) var<storage, read> descend_q: array<f32>;
@group(0) @binding(2) var<storage, read> descend_rz: array<f32>;
@group(0) @binding(3) var<storage, read_write> descend_x: array<f32>;
@group(0) @binding(4) var<storage, read_write> descend_r: array<f32>;
@group(0) @binding(5) var<uniform> descent: Iteration;

// x += alpha p and r -= alpha q.
@compute @workgroup_size(BLOCK)
fn descend(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    let t = i32(index);
    let slot = descent.iteration * PATTERNS + descent.first + i32(group.x);
    let base = i32(group.x) * descent.n;
    var sum = 0.0;
    for (var i = base + t; i < base + descent.n; i += BLOCK) {
        sum += descend_p[i] * descend_q[i];
    }
    let alpha = ratio(descend_rz[slot], block_sum(sum, t, BLOCK));
    for (var i = base + t; i < base + descent.n; i += BLOCK) {
        descend_x[descent.first * descent.n + i] += alpha * descend_p[i];
        descend_r[i] -= alpha * descend_q[i];
    }
}

@group(0) @binding(0) var<storage, read> potentials: array<f32>;
@group(0) @binding(1) var<storage, read_write> shown: array<f32>;
@group(0) @binding(2) var<uniform> show_n: i32;

// For the picture: the potentials of pattern 0.
@compute @workgroup_size(BLOCK)
fn show(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.x);
    if (row < show_n) {
        shown[row] = potentials[row];
    }
}
