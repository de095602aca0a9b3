const BLOCK = 128;
const PATTERNS = 16;
const SLICE = 32;

// The matrix, for each kernel that takes it. Kernels declare their other bindings themselves.
@group(0) @binding(0) var<storage, read> starts: array<i32>;
@group(0) @binding(1) var<storage, read> columns: array<i32>;
@group(0) @binding(2) var<storage, read> values: array<f32>;
@group(0) @binding(3) var<storage, read> diagonal: array<f32>;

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

const READINGS = 112;
const TEAM = 32;  // invocations of the one workgroup that anneals
const MOST_CELLS = 2048;

struct Annealing {
    cells: i32,
    closed: i32,
    number: i32,
    temperature: f32,
    reach: f32,
    lambda: f32,
}

@group(0) @binding(0) var<storage, read> neighbours: array<i32>;
@group(0) @binding(1) var<storage, read> slopes: array<f32>;
@group(0) @binding(2) var<storage, read> picks: array<i32>;
@group(0) @binding(3) var<storage, read> draws: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> sigma: array<f32>;
@group(0) @binding(5) var<storage, read_write> misfit: array<f32>;
@group(0) @binding(6) var<storage, read_write> costs: array<f32>;
@group(0) @binding(7) var<uniform> params: Annealing;

var<workgroup> current: array<f32, MOST_CELLS>;

// One sweep: a proposal for each open cell. Cells below params.closed are not open yet.
@compute @workgroup_size(TEAM)
fn anneal(@builtin(local_invocation_index) index: u32) {
    let t = i32(index);
    let cells = params.cells;
    for (var cell = t; cell < cells; cell += TEAM) {
        current[cell] = sigma[cell];
    }
    workgroupBarrier();

    for (var k = params.number * cells; k < (params.number + 1) * cells - params.closed; k++) {
        let cell = params.closed + picks[k] % (cells - params.closed);
        let draw = draws[k];
        let change = draw.x;
        let chance = draw.y;
        // BEGIN SOLUTION: Price the proposal together. If it is accepted, update current and misfit.
        let old = current[cell];
        let proposed = clamp(old + params.reach * change, 0.1, 10.0);
        let delta = proposed - old;

        var roughening = 0.0;
        for (var side = 3 * cell; side < 3 * cell + 3; side++) {
            let other = neighbours[side];
            roughening += select(delta * (proposed + old - 2.0 * current[other]), 0.0, other == cell);
        }
        // Invocation t owns the readings t, t + TEAM, and so on, so they need no barrier.
        var share = 0.0;
        for (var m = t; m < READINGS; m += TEAM) {
            let shift = delta * slopes[cell * READINGS + m];
            share += shift * (2.0 * misfit[m] + shift);
        }
        let rise = block_sum(share, t, TEAM) + params.lambda * roughening;

        // All have the same numbers, so all decide alike.
        if (chance < exp(min(-rise / params.temperature, 0.0))) {
            for (var m = t; m < READINGS; m += TEAM) {
                misfit[m] += delta * slopes[cell * READINGS + m];
            }
            if (t == 0) {
                current[cell] = proposed;
            }
        }
        workgroupBarrier();  // The next proposal may read this cell.
        // END SOLUTION
    }

    var cost = 0.0;
    for (var m = t; m < READINGS; m += TEAM) {
        cost += misfit[m] * misfit[m];
    }
    for (var cell = t; cell < cells; cell += TEAM) {
        sigma[cell] = current[cell];
        for (var side = 3 * cell; side < 3 * cell + 3; side++) {
            let jump = current[cell] - current[neighbours[side]];
            cost += 0.5 * params.lambda * jump * jump;  // Each edge is met from both of its cells.
        }
    }
    cost = block_sum(cost, t, TEAM);
    if (t == 0) {
        costs[params.number] = cost;
    }
}

// ---- The rest of the algorithm is given. ----

@group(0) @binding(1) var<storage, read> sides: array<i32>;
@group(0) @binding(2) var<storage, read> couplings: array<f32>;
@group(0) @binding(3) var<storage, read> conductivities: array<f32>;
@group(0) @binding(4) var<storage, read_write> new_row_values: array<f32>;
@group(0) @binding(5) var<storage, read_write> new_diagonal: array<f32>;
@group(0) @binding(6) var<uniform> assemble_n: i32;

// The matrix for these conductivities, in rows. Each entry lies along two triangles' sides, or one and -1.
@compute @workgroup_size(BLOCK)
fn assemble(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.x);
    if (row >= assemble_n) {
        return;
    }
    var total = 0.0;
    for (var k = starts[row]; k < starts[row + 1]; k++) {
        let a = sides[2 * k];
        let b = sides[2 * k + 1];
        var conductance = conductivities[a / 3] * couplings[a];
        if (b >= 0) {
            conductance += conductivities[b / 3] * couplings[b];
        }
        new_row_values[k] = -conductance;
        total += conductance;
    }
    new_diagonal[row] = select(1.0, total, total > 0.0);  // The grounded centre has no entries.
}

@group(0) @binding(1) var<storage, read> triangles: array<i32>;
@group(0) @binding(3) var<storage, read> potentials: array<f32>;
@group(0) @binding(4) var<storage, read> measured: array<f32>;
@group(0) @binding(5) var<storage, read_write> new_slopes: array<f32>;
@group(0) @binding(6) var<storage, read_write> new_misfit: array<f32>;
@group(0) @binding(7) var<uniform> nodes: i32;

fn voltage(pattern: i32, a: i32, b: i32) -> f32 {
    return potentials[pattern * nodes + a] - potentials[pattern * nodes + b];
}

// A workgroup for each cell, and an invocation for each reading: its misfit, and its slope by that cell.
@compute @workgroup_size(READINGS)
fn linearise(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) group: vec3u) {
    let t = i32(index);
    let cell = i32(group.x);
    let driven = t % PATTERNS;
    let pair = (t + 2 + t / PATTERNS) % PATTERNS;
    var slope = 0.0;
    for (var k = 0; k < 3; k++) {
        let a = triangles[3 * cell + (k + 1) % 3];
        let b = triangles[3 * cell + (k + 2) % 3];
        slope -= couplings[3 * cell + k] * voltage(driven, a, b) * voltage(pair, a, b);
    }
    new_slopes[cell * READINGS + t] = slope / measured[t];
    if (cell == 0) {
        new_misfit[t] = voltage(driven, electrodes[pair], electrodes[(pair + 1) % PATTERNS]) / measured[t] - 1.0;
    }
}

@group(0) @binding(1) var<storage, read> row_starts: array<i32>;
@group(0) @binding(2) var<storage, read> row_columns: array<i32>;
@group(0) @binding(3) var<storage, read> row_values: array<f32>;
@group(0) @binding(4) var<storage, read_write> new_columns: array<i32>;
@group(0) @binding(5) var<storage, read_write> new_values: array<f32>;
@group(0) @binding(6) var<uniform> pack_n: i32;

// Copies the rows into slices. Slice s has the places from starts[s] up to starts[s + 1].
@compute @workgroup_size(BLOCK)
fn pack(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.x);
    if (row < pack_n) {
        var entry = row_starts[row];
        let row_end = row_starts[row + 1];
        let end = starts[row / SLICE + 1];
        for (var k = starts[row / SLICE] + row % SLICE; k < end; k += SLICE) {
            if (entry < row_end) {
                new_columns[k] = row_columns[entry];
                new_values[k] = row_values[entry];
            } else {
                // Padding names the row itself, which is safe to read and adds nothing.
                new_columns[k] = row;
                new_values[k] = 0.0;
            }
            entry++;
        }
    }
}

@group(0) @binding(4) var<storage, read> p: array<f32>;
@group(0) @binding(5) var<storage, read_write> q: array<f32>;
@group(0) @binding(6) var<uniform> rows: i32;

// q = K p. Launched with an invocation for each row along x, and for each pattern along y.
@compute @workgroup_size(BLOCK)
fn multiply(@builtin(global_invocation_id) id: vec3u) {
    let row = i32(id.x);
    let base = i32(id.y) * rows;
    if (row < rows) {
        var sum = diagonal[row] * p[base + row];
        let end = starts[row / SLICE + 1];
        for (var k = starts[row / SLICE] + row % SLICE; k < end; k += SLICE) {
            sum += values[k] * p[base + columns[k]];
        }
        q[base + row] = sum;
    }
}

struct Span {
    n: i32,
    first: i32,
    end: i32,
    known: i32,
}

@group(0) @binding(4) var<storage, read> r: array<f32>;
@group(0) @binding(5) var<storage, read_write> z: array<f32>;
@group(0) @binding(6) var<uniform> span: Span;

// Solves the rows from `first` up to `end` for their own z, from those z whose index is below `known`.
// The invocations begin at the start of the slice that holds row `first`.
@compute @workgroup_size(BLOCK)
fn sweep(@builtin(global_invocation_id) id: vec3u) {
    let row = span.first / SLICE * SLICE + i32(id.x);
    let base = i32(id.y) * span.n;
    if (row >= span.first && row < span.end) {
        var rest = r[base + row];
        let slice_end = starts[row / SLICE + 1];
        for (var k = starts[row / SLICE] + row % SLICE; k < slice_end; k += SLICE) {
            let column = columns[k];
            if (column < span.known) {
                rest -= values[k] * z[base + column];
            }
        }
        z[base + row] = rest / diagonal[row];
    }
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
