const BLOCK = 256u;
// The places in `scalars`.
const ALPHA = 0;
const BETA = 1;
const SQUARES = 2;

var<workgroup> tree: array<vec2f, BLOCK>;

// Every invocation t of the workgroup must call this. Invocation 0 gets the sum of their pairs.
fn block_sum(t: u32, pair: vec2f) -> vec2f {
    // BEGIN SOLUTION: Sum the pairs into tree[0], with one barrier for each level of the tree.
    tree[t] = pair;
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        workgroupBarrier();
        if (t < stride) {
            tree[t] += tree[t + stride];
        }
    }
    // END SOLUTION
    return tree[t];
}

struct Grid {
    n: u32,
}

@group(0) @binding(0) var<storage, read> r: array<f32>;
@group(0) @binding(1) var<storage, read_write> w: array<f32>;
@group(0) @binding(2) var<storage, read_write> partial: array<f32>;
@group(0) @binding(3) var<uniform> grid: Grid;

// Element i of Ar, where `own` is r[i]. Beyond the edge, r is zero.
fn stencil(own: f32, i: u32, n: u32) -> f32 {
    var around = vec4f(0.0);
    if (i % n > 0u) { around.x = r[i - 1u]; }
    if (i % n < n - 1u) { around.y = r[i + 1u]; }
    if (i / n > 0u) { around.z = r[i - n]; }
    if (i / n < n - 1u) { around.w = r[i + n]; }
    return dot(own - around, vec4f(1.0));
}

// Launched with an invocation for each of the n * n nodes.
@compute @workgroup_size(BLOCK)
fn multiply(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) t: u32) {
    let n = grid.n;
    let i = group.x * BLOCK + t;
    // BEGIN SOLUTION: Store w = Ar, and the workgroup's parts of r.r and r.w.
    var pair = vec2f(0.0);
    if (i < n * n) {
        let own = r[i];
        let product = stencil(own, i, n);
        w[i] = product;
        pair = own * vec2f(own, product);
    }
    let sums = block_sum(t, pair);
    if (t == 0u) {
        partial[2u * group.x] = sums.x;
        partial[2u * group.x + 1u] = sums.y;
    }
    // END SOLUTION
}

// A solver that has found the exact answer divides zero by zero, and should then stand still.
fn ratio(a: f32, b: f32) -> f32 {
    if (b == 0.0) { return 0.0; }
    return a / b;
}

struct Meeting {
    blocks: u32,
    step: u32,
}

// parts is the buffer that multiply calls partial.
@group(0) @binding(0) var<storage, read> parts: array<f32>;
@group(0) @binding(1) var<storage, read_write> scalars: array<f32>;
@group(0) @binding(2) var<storage, read_write> history: array<f32>;
@group(0) @binding(3) var<uniform> meeting: Meeting;

// Launched with one workgroup.
@compute @workgroup_size(BLOCK)
fn coefficients(@builtin(local_invocation_index) t: u32) {
    var mine = vec2f(0.0);
    for (var block = t; block < meeting.blocks; block += BLOCK) {
        mine += vec2f(parts[2u * block], parts[2u * block + 1u]);
    }
    let sums = block_sum(t, mine);
    if (t == 0u) {
        var beta = 0.0;
        var p_dot_s = sums.y;
        if (meeting.step > 0u) {
            beta = ratio(sums.x, scalars[SQUARES]);
            p_dot_s -= beta * ratio(sums.x, scalars[ALPHA]);
        }
        scalars[ALPHA] = ratio(sums.x, p_dot_s);
        scalars[BETA] = beta;
        scalars[SQUARES] = sums.x;
        history[meeting.step] = sqrt(sums.x);
    }
}

struct Vectors {
    size: u32,
}

// factors is the buffer `scalars`, products is w, and residual is r.
@group(0) @binding(0) var<storage, read> factors: array<f32>;
@group(0) @binding(1) var<storage, read> products: array<f32>;
@group(0) @binding(2) var<storage, read_write> p: array<f32>;
@group(0) @binding(3) var<storage, read_write> s: array<f32>;
@group(0) @binding(4) var<storage, read_write> x: array<f32>;
@group(0) @binding(5) var<storage, read_write> residual: array<f32>;
@group(0) @binding(6) var<uniform> vectors: Vectors;

@compute @workgroup_size(BLOCK)
fn update(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    // BEGIN SOLUTION: Update p and s with beta, and then x and the residual with alpha.
    if (i < vectors.size) {
        let alpha = factors[ALPHA];
        let beta = factors[BETA];
        let direction = residual[i] + beta * p[i];
        let product = products[i] + beta * s[i];
        p[i] = direction;
        s[i] = product;
        x[i] += alpha * direction;
        residual[i] -= alpha * product;
    }
    // END SOLUTION
}
