const BLOCK = 128;
const TIME_STEP = 0.01;

// The first buffer of every kernel that calls `conduction`. Each kernel declares its other bindings.
@group(0) @binding(0) var<storage, read> v: array<f32>;

// A vector holds four plates of n x n nodes, one after another and row by row.
fn unknowns(n: i32) -> i32 {
    return 4 * n * n;
}

// The heat capacity c at node i.
fn capacity(i: i32, n: i32) -> f32 {
    return select(1.0, 100.0, 2 * (i % n + 1) > n + 1);
}

// The time step over the squared spacing of the nodes.
fn coupling(n: i32) -> f32 {
    return TIME_STEP * f32((n + 1) * (n + 1));
}

// The matrix's diagonal at node i.
fn diagonal(i: i32, n: i32) -> f32 {
    return capacity(i, n) + 4.0 * coupling(n);
}

// v[i] if it is inside the plate, and otherwise zero, with no load.
fn v_if(is_inside: bool, i: i32) -> f32 {
    if (is_inside) {
        return v[i];
    }
    return 0.0;
}

// Element i of dt L v: the heat that node i loses to its neighbours in one step.
fn conduction(i: i32, n: i32) -> f32 {
    var loss = 0.0;
    // BEGIN SOLUTION: Add up the differences to the four neighbours. Beyond a plate's edge, v is zero.
    let column = i % n;
    let row = i / n % n;
    let here = v[i];
    loss += here - v_if(column > 0, i - 1);
    loss += here - v_if(column < n - 1, i + 1);
    loss += here - v_if(row > 0, i - n);
    loss += here - v_if(row < n - 1, i + n);
    // END SOLUTION
    return coupling(n) * loss;
}

var<workgroup> slots: array<f32, BLOCK>;

// Gives invocation 0 the sum of all invocations' values. The whole workgroup must call it.
fn block_sum(value: f32, t: i32) -> f32 {
    var sum = value;
    slots[t] = sum;
    for (var stride = BLOCK / 2; stride > 0; stride /= 2) {
        workgroupBarrier();
        if (t < stride) {
            sum += slots[t + stride];
            slots[t] = sum;
        }
    }
    return sum;
}

@group(0) @binding(1) var<storage, read_write> product: array<f32>;
@group(0) @binding(2) var<uniform> multiply_n: i32;

// product = A v. Like the other vector kernels, it is launched with one invocation per unknown, rounded up.
@compute @workgroup_size(BLOCK)
fn multiply(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    let n = multiply_n;
    // BEGIN SOLUTION: Compute product[i].
    if (i < unknowns(n)) {
        product[i] = capacity(i, n) * v[i] + conduction(i, n);
    }
    // END SOLUTION
}

struct Combination {
    n: i32,
    a: f32,
    b: f32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> combination: Combination;

// y = a x + b y.
@compute @workgroup_size(BLOCK)
fn combine(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    // BEGIN SOLUTION: Update y[i].
    if (i < unknowns(combination.n)) {
        y[i] = combination.a * x[i] + combination.b * y[i];
    }
    // END SOLUTION
}

@group(0) @binding(0) var<storage, read> dot_a: array<f32>;
@group(0) @binding(1) var<storage, read> dot_b: array<f32>;
@group(0) @binding(2) var<storage, read_write> dot_partials: array<f32>;
@group(0) @binding(3) var<uniform> dot_n: i32;

// Each workgroup writes its share of the dot product to its own element of dot_partials.
@compute @workgroup_size(BLOCK)
fn dot_blocks(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    let t = i % BLOCK;
    // BEGIN SOLUTION: Add up this workgroup's products.
    var term = 0.0;
    if (i < unknowns(dot_n)) {
        term = dot_a[i] * dot_b[i];
    }
    let sum = block_sum(term, t);
    if (t == 0) {
        dot_partials[i / BLOCK] = sum;
    }
    // END SOLUTION
}

struct Finish {
    count: i32,
    slot: i32,
}

@group(0) @binding(0) var<storage, read> all_partials: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<uniform> finish: Finish;

// Launched as one workgroup. Writes the sum of finish.count partials to sums[finish.slot].
@compute @workgroup_size(BLOCK)
fn dot_finish(@builtin(local_invocation_index) index: u32) {
    let t = i32(index);
    // BEGIN SOLUTION: Add up the partials. There may be more of them than invocations.
    var sum = 0.0;
    for (var k = t; k < finish.count; k += BLOCK) {
        sum += all_partials[k];
    }
    sum = block_sum(sum, t);
    if (t == 0) {
        sums[finish.slot] = sum;
    }
    // END SOLUTION
}

// ---- The rest of the algorithm is given. ----

@group(0) @binding(1) var<storage, read_write> first_r: array<f32>;
@group(0) @binding(2) var<uniform> begin_n: i32;

// The residual of the guess that nothing changes in this time step: dt f - dt L T, with T bound as v.
@compute @workgroup_size(BLOCK)
fn begin_step(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    let n = begin_n;
    if (i < unknowns(n)) {
        let heater = i / (n * n);
        let place = vec2f(vec2i(i % n, i / n % n) + 1) / f32(n + 1);
        let d = place - (0.25 + 0.5 * vec2f(vec2i(heater % 2, heater / 2)));
        first_r[i] = TIME_STEP * exp(-100.0 * dot(d, d)) - conduction(i, n);
    }
}

@group(0) @binding(0) var<storage, read> unscaled: array<f32>;
@group(0) @binding(1) var<storage, read_write> scaled: array<f32>;
@group(0) @binding(2) var<uniform> precondition_n: i32;

// z = r / diagonal.
@compute @workgroup_size(BLOCK)
fn precondition(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i < unknowns(precondition_n)) {
        scaled[i] = unscaled[i] / diagonal(i, precondition_n);
    }
}

struct Sensing {
    n: i32,
    time: i32,
}

@group(0) @binding(0) var<storage, read> temperature: array<f32>;
@group(0) @binding(1) var<storage, read_write> new_responses: array<f32>;
@group(0) @binding(2) var<uniform> sensing: Sensing;

// One invocation for each of 9 sensors x 4 plates. Writes one time step's rows of the matrix J.
@compute @workgroup_size(36)
fn sense(@builtin(local_invocation_index) index: u32) {
    let t = i32(index);
    let n = sensing.n;
    // Sensors stand at the nodes nearest to 3, 8 and 13 sixteenths of the side.
    let node = ((3 + 5 * vec2i(t / 4 % 3, t / 12)) * (n + 1) + 8) / 16 - 1;
    new_responses[36 * sensing.time + t] = temperature[(t % 4 * n + node.y) * n + node.x];
}

struct Recovery {
    rows: i32,
    lambda: f32,
}

@group(0) @binding(0) var<storage, read> responses: array<f32>;
@group(0) @binding(1) var<storage, read> readings: array<f32>;
@group(0) @binding(2) var<storage, read_write> new_powers: array<f32>;
@group(0) @binding(3) var<uniform> recovery: Recovery;

var<workgroup> system: array<array<f32, 5>, 4>;

// One invocation for each entry of the 4 x 5 system (J'J + lambda I | J'y), which it solves.
@compute @workgroup_size(20)
fn recover(@builtin(local_invocation_index) index: u32) {
    let i = i32(index) / 5;
    let j = i32(index) % 5;
    var entry = select(0.0, recovery.lambda, i == j);
    for (var row = 0; row < recovery.rows; row++) {
        entry += responses[4 * row + i] * select(readings[row], responses[4 * row + j % 4], j < 4);
    }
    for (var pivot = 0; pivot < 4; pivot++) {
        system[i][j] = entry;
        workgroupBarrier();
        let share = system[pivot][j] / system[pivot][pivot];
        entry = select(entry - system[i][pivot] * share, share, i == pivot);
        workgroupBarrier();
    }
    if (j == 4) {
        new_powers[i] = entry;
    }
}

@group(0) @binding(1) var<storage, read> powers: array<f32>;
@group(0) @binding(2) var<storage, read_write> plate: array<f32>;
@group(0) @binding(3) var<uniform> plate_n: i32;

// For the picture: the plate with all four heaters at these powers.
@compute @workgroup_size(BLOCK)
fn draw_plate(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    let nodes = plate_n * plate_n;
    if (i < nodes) {
        var sum = 0.0;
        for (var heater = 0; heater < 4; heater++) {
            sum += powers[heater] * temperature[heater * nodes + i];
        }
        plate[i] = sum;
    }
}
