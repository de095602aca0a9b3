// Kernels are launched with enough workgroups to cover the n x n cells.
// Variables may share a binding, as long as no kernel uses both.

@group(0) @binding(0) var<storage, read_write> u: array<f32>;
@group(0) @binding(1) var<storage, read_write> v: array<f32>;

// The width of a cell, h.
fn spacing(n: i32) -> f32 { return 6.2831853 / f32(n); }

// The neighbours of a column or a row. The grid wraps both ways.
fn before(i: i32, n: i32) -> i32 { return select(i - 1, n - 1, i == 0); }
fn after(i: i32, n: i32) -> i32 { return select(i + 1, 0, i == n - 1); }

struct Params {
    n: i32,
    dt: f32,
}

@group(0) @binding(2) var<storage, read_write> next_u: array<f32>;
@group(0) @binding(3) var<storage, read_write> next_v: array<f32>;
// Cell i has its red, green and blue at 3 * i, 3 * i + 1 and 3 * i + 2.
@group(0) @binding(2) var<storage, read_write> dye: array<f32>;
@group(0) @binding(3) var<storage, read_write> next_dye: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

// BEGIN SOLUTION: Functions that sample a field can go here.
// The four cells round a point, and the weight of each.
struct Corners {
    cells: vec4i,
    weights: vec4f,
}

// The remainder of a negative number is negative, so it takes a second step.
fn wrap(i: i32, n: i32) -> i32 {
    let rest = i % n;
    return select(rest, rest + n, rest < 0);
}

fn corners(point: vec2f) -> Corners {
    let n = params.n;
    let whole = floor(point);
    let a = point.x - whole.x;
    let b = point.y - whole.y;
    let x0 = wrap(i32(whole.x), n);
    let y0 = wrap(i32(whole.y), n);
    let columns = vec2i(x0, after(x0, n));
    return Corners(
        vec4i(y0 * n + columns, after(y0, n) * n + columns),
        vec4f((1.0 - b) * vec2f(1.0 - a, a), b * vec2f(1.0 - a, a)),
    );
}

fn sample_u(point: vec2f) -> f32 {
    let at = corners(point);
    return dot(at.weights, vec4f(u[at.cells.x], u[at.cells.y], u[at.cells.z], u[at.cells.w]));
}

fn sample_v(point: vec2f) -> f32 {
    let at = corners(point);
    return dot(at.weights, vec4f(v[at.cells.x], v[at.cells.y], v[at.cells.z], v[at.cells.w]));
}
// END SOLUTION

@compute @workgroup_size(32, 8)
fn advect_velocity(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }
    let i = y * n + x;
    let reach = params.dt / spacing(n);

    // BEGIN SOLUTION: Compute next_u[i] and next_v[i].
    // Each face holds one component of the flow, and interpolates the other.
    let here = vec2f(id.xy);
    let v_at_u = sample_v(here + vec2f(-0.5, 0.5));
    let u_at_v = sample_u(here + vec2f(0.5, -0.5));
    next_u[i] = sample_u(here - reach * vec2f(u[i], v_at_u));
    next_v[i] = sample_v(here - reach * vec2f(u_at_v, v[i]));
    // END SOLUTION
}

@compute @workgroup_size(32, 8)
fn advect_dye(@builtin(global_invocation_id) id: vec3u) {
    let n = params.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }
    let i = y * n + x;
    let reach = params.dt / spacing(n);

    // BEGIN SOLUTION: Compute the three colours of cell i in next_dye.
    let flow = 0.5 * vec2f(u[i] + u[y * n + after(x, n)], v[i] + v[after(y, n) * n + x]);
    let at = corners(vec2f(id.xy) - reach * flow);
    for (var channel = 0; channel < 3; channel++) {
        let j = 3 * at.cells + channel;
        next_dye[3 * i + channel] = dot(at.weights, vec4f(dye[j.x], dye[j.y], dye[j.z], dye[j.w]));
    }
    // END SOLUTION
}

// ---- The rest is given. ----

struct Jet {
    n: i32,
    jet_x: f32, jet_y: f32,
    jet_u: f32, jet_v: f32,
    red: f32, green: f32, blue: f32,
}

@group(0) @binding(3) var<uniform> jet: Jet;

// The force. Near a jet, the fluid is drawn towards its velocity and its colour.
@compute @workgroup_size(32, 8)
fn stir(@builtin(global_invocation_id) id: vec3u) {
    let n = jet.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }
    let i = y * n + x;
    let away = (vec2f(id.xy) + 0.5) / f32(n) - vec2f(jet.jet_x, jet.jet_y);
    let shortest = away - round(away);
    let grip = 0.5 * exp(-625.0 * dot(shortest, shortest));
    u[i] = mix(u[i], jet.jet_u, grip);
    v[i] = mix(v[i], jet.jet_v, grip);
    dye[3 * i] = mix(dye[3 * i], jet.red, grip);
    dye[3 * i + 1] = mix(dye[3 * i + 1], jet.green, grip);
    dye[3 * i + 2] = mix(dye[3 * i + 2], jet.blue, grip);
}

struct Weights {
    n: i32,
    centre: f32, west: f32, east: f32, north: f32, south: f32,
    share: f32,
}

@group(0) @binding(0) var<storage, read> field: array<f32>;
@group(0) @binding(1) var<storage, read> extra: array<f32>;
@group(0) @binding(2) var<storage, read_write> result: array<f32>;
@group(0) @binding(3) var<uniform> w: Weights;

// The rest of the step. Each of its passes is a weighted sum, whose weights the host chooses.
@compute @workgroup_size(32, 8)
fn combine(@builtin(global_invocation_id) id: vec3u) {
    let n = w.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }
    let i = y * n + x;
    result[i] = w.centre * field[i] + w.share * extra[i]
        + w.west * field[y * n + before(x, n)] + w.east * field[y * n + after(x, n)]
        + w.north * field[before(y, n) * n + x] + w.south * field[after(y, n) * n + x];
}
