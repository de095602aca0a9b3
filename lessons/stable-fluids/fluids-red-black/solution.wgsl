// Kernels are launched with enough workgroups to cover the n x n cells.
// Variables may share a binding, as long as no kernel uses both.

@group(0) @binding(0) var<storage, read_write> u: array<f32>;
@group(0) @binding(1) var<storage, read_write> v: array<f32>;

// The width of a cell, h.
fn spacing(n: i32) -> f32 { return 6.2831853 / f32(n); }

// The neighbours of a column or a row. The grid wraps both ways.
fn before(i: i32, n: i32) -> i32 { return select(i - 1, n - 1, i == 0); }
fn after(i: i32, n: i32) -> i32 { return select(i + 1, 0, i == n - 1); }

struct Pass {
    n: i32,
    colour: i32,
    weight: f32,
}

// For split and merge.
@group(0) @binding(0) var<storage, read_write> whole: array<f32>;
@group(0) @binding(1) var<storage, read_write> parted: array<f32>;
@group(0) @binding(2) var<uniform> size: Grid;

// For relax.
@group(0) @binding(0) var<storage, read_write> parted_pressure: array<f32>;
@group(0) @binding(1) var<storage, read> parted_divergence: array<f32>;
@group(0) @binding(2) var<uniform> sweep: Pass;

// BEGIN SOLUTION: A function that says where cell (x, y) is stored can go here.
// All the red cells, then all the black ones, each in n rows of n / 2.
fn slot(x: i32, y: i32, n: i32) -> i32 {
    let colour = (x + y) & 1;
    return (colour * n + y) * (n >> 1) + (x >> 1);
}
// END SOLUTION

@compute @workgroup_size(32, 8)
fn split(@builtin(global_invocation_id) id: vec3u) {
    let n = size.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }

    // BEGIN SOLUTION: Copy whole[y * n + x] to its place in parted.
    parted[slot(x, y, n)] = whole[y * n + x];
    // END SOLUTION
}

@compute @workgroup_size(32, 8)
fn merge(@builtin(global_invocation_id) id: vec3u) {
    let n = size.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }

    // BEGIN SOLUTION: Copy it back.
    whole[y * n + x] = parted[slot(x, y, n)];
    // END SOLUTION
}

// Half a sweep, on n / 2 x n invocations. (k, y) has the k-th cell of sweep.colour in row y.
@compute @workgroup_size(32, 8)
fn relax(@builtin(global_invocation_id) id: vec3u) {
    let n = sweep.n;
    let k = i32(id.x);
    let y = i32(id.y);
    if (2 * k >= n || y >= n) {
        return;
    }

    // BEGIN SOLUTION: Find the cell's column, and update its pressure in place.
    let x = 2 * k + ((y + sweep.colour) & 1);
    let i = slot(x, y, n);
    // All four have the other colour, which this launch does not write.
    let around = parted_pressure[slot(before(x, n), y, n)] + parted_pressure[slot(after(x, n), y, n)]
        + parted_pressure[slot(x, before(y, n), n)] + parted_pressure[slot(x, after(y, n), n)];
    let h = spacing(n);
    let balanced = 0.25 * (around - h * h * parted_divergence[i]);
    parted_pressure[i] = mix(parted_pressure[i], balanced, sweep.weight);
    // END SOLUTION
}

// ---- The rest is given. ----

struct Grid {
    n: i32,
}

struct Diffusion {
    n: i32,
    rate: f32,
}

@group(0) @binding(0) var<storage, read_write> guess: array<f32>;
@group(0) @binding(1) var<storage, read_write> next: array<f32>;
@group(0) @binding(2) var<storage, read> start: array<f32>;
@group(0) @binding(2) var<storage, read_write> divergence: array<f32>;
@group(0) @binding(2) var<storage, read> pressure: array<f32>;
@group(0) @binding(3) var<uniform> diffusion: Diffusion;
@group(0) @binding(3) var<uniform> grid: Grid;

fn neighbour_sum(x: i32, y: i32, n: i32) -> f32 {
    return guess[y * n + before(x, n)] + guess[y * n + after(x, n)]
        + guess[before(y, n) * n + x] + guess[after(y, n) * n + x];
}

// One sweep of diffusion, for one component of the velocity. It has guess, next and start.
@compute @workgroup_size(32, 8)
fn diffuse(@builtin(global_invocation_id) id: vec3u) {
    let n = diffusion.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }
    let i = y * n + x;
    let rate = diffusion.rate;

    next[i] = (start[i] + rate * neighbour_sum(x, y, n)) / (1.0 + 4.0 * rate);
}

// It has u, v and divergence.
@compute @workgroup_size(32, 8)
fn find_divergence(@builtin(global_invocation_id) id: vec3u) {
    let n = grid.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }
    let i = y * n + x;

    divergence[i] = (u[y * n + after(x, n)] - u[i] + v[after(y, n) * n + x] - v[i]) / spacing(n);
}

// It has u, v and pressure.
@compute @workgroup_size(32, 8)
fn subtract_gradient(@builtin(global_invocation_id) id: vec3u) {
    let n = grid.n;
    let x = i32(id.x);
    let y = i32(id.y);
    if (x >= n || y >= n) {
        return;
    }
    let i = y * n + x;

    // In place is safe here, since no invocation reads another's velocity.
    let here = pressure[i];
    let h = spacing(n);
    u[i] -= (here - pressure[y * n + before(x, n)]) / h;
    v[i] -= (here - pressure[before(y, n) * n + x]) / h;
}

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

    // Each face holds one component of the flow, and interpolates the other.
    let here = vec2f(id.xy);
    let v_at_u = sample_v(here + vec2f(-0.5, 0.5));
    let u_at_v = sample_u(here + vec2f(0.5, -0.5));
    next_u[i] = sample_u(here - reach * vec2f(u[i], v_at_u));
    next_v[i] = sample_v(here - reach * vec2f(u_at_v, v[i]));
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

    let flow = 0.5 * vec2f(u[i] + u[y * n + after(x, n)], v[i] + v[after(y, n) * n + x]);
    let at = corners(vec2f(id.xy) - reach * flow);
    for (var channel = 0; channel < 3; channel++) {
        let j = 3 * at.cells + channel;
        next_dye[3 * i + channel] = dot(at.weights, vec4f(dye[j.x], dye[j.y], dye[j.z], dye[j.w]));
    }
}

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
