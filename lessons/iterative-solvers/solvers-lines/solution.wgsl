struct Params {
    n: i32,
}

@group(0) @binding(0) var<storage, read> u: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read> obstacle: array<f32>;
@group(0) @binding(3) var<storage, read_write> next: array<f32>;
// n * n floats, for your own use.
@group(0) @binding(4) var<storage, read_write> factors: array<f32>;
@group(0) @binding(5) var<uniform> lines: Params;

// Launched with an invocation for each column.
@compute @workgroup_size(32)
fn relax_lines(@builtin(global_invocation_id) id: vec3u) {
    let n = lines.n;
    let x = i32(id.x);
    // BEGIN SOLUTION: Solve column x, and store it in next, lifted over the obstacle.
    if (x >= n) { return; }

    // Going up, each node becomes value + factor * (the node above). The old heights of the
    // column move through three registers, so that each is loaded once.
    var value = 0.0;
    var factor = 0.0;
    var below = 0.0;
    var own = u[x];
    for (var y = 0; y < n; y++) {
        let at = y * n + x;
        let lowest = obstacle[at];
        var above = 0.0;
        var known = b[at];
        if (y < n - 1) { above = u[at + n]; }
        if (x > 0) { known += u[at - 1]; }
        if (x < n - 1) { known += u[at + 1]; }
        let pinned = 0.25 * (known + below + above) <= lowest;
        factor = select(1.0 / (4.0 - factor), 0.0, pinned);
        value = select((known + value) * factor, lowest, pinned);
        next[at] = value;
        factors[at] = factor;
        below = own;
        own = above;
    }

    var height = 0.0;
    for (var y = n - 1; y >= 0; y--) {
        let at = y * n + x;
        height = next[at] + factors[at] * height;
        next[at] = max(height, obstacle[at]);
    }
    // END SOLUTION
}

@group(0) @binding(4) var<uniform> params: Params;

// Launched with an invocation for each node.
@compute @workgroup_size(32, 8)
fn richardson(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x < n && y < n) {
        let at = y * n + x;
        var sum = b[at];
        if (x > 0) { sum += u[at - 1]; }
        if (x < n - 1) { sum += u[at + 1]; }
        if (y > 0) { sum += u[at - n]; }
        if (y < n - 1) { sum += u[at + n]; }
        next[at] = max(0.25 * sum, obstacle[at]);
    }
}

struct Record {
    size: u32,
    slot: u32,
}

@group(0) @binding(1) var<storage, read> swept: array<f32>;
@group(0) @binding(2) var<storage, read> load: array<f32>;
@group(0) @binding(3) var<storage, read_write> history: array<f32>;
@group(0) @binding(4) var<uniform> record: Record;

var<workgroup> largest: array<f32, 256>;

// For the application, with one workgroup: the residual, from how far a Richardson sweep moved u.
@compute @workgroup_size(256)
fn measure(@builtin(local_invocation_index) t: u32) {
    var most = 0.0;
    for (var i = t; i < record.size; i += 256u) { most = max(most, abs(swept[i] - u[i])); }
    largest[t] = most;
    workgroupBarrier();
    if (t == 0u) {
        for (var other = 1; other < 256; other++) { most = max(most, largest[other]); }
        history[record.slot] = 4.0 * most / abs(load[0]);
    }
}
