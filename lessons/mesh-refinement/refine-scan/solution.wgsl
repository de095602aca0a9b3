const BLOCK = 256u;
// The map of the largest areas allowed has this many rows and columns.
const MAP = 64u;

// Kernels over the triangles are launched with enough workgroups to cover them.
// Each kernel has bindings of its own, so a buffer can go by several names.

struct Marking {
    triangles: u32,
    cells: u32,
}

@group(0) @binding(0) var<storage, read> sides: array<u32>;
@group(0) @binding(1) var<storage, read_write> new_longest: array<u32>;
@group(0) @binding(2) var<storage, read_write> flags: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read> corners: array<u32>;
@group(0) @binding(4) var<storage, read> vertices: array<f32>;
@group(0) @binding(5) var<storage, read> limits: array<f32>;
@group(0) @binding(6) var<uniform> marking: Marking;

// Compares the area with the limit at the centroid. The mesh covers a square whose side is cells.
fn is_too_large(p: array<vec2f, 3>) -> bool {
    let area = 0.5 * ((p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x));
    let at = vec2u(16.0 * (p[0] + p[1] + p[2])) * MAP / (48u * marking.cells);
    return area > limits[at.y * MAP + at.x];
}

@compute @workgroup_size(BLOCK)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    if (t >= marking.triangles) {
        return;
    }
    var p: array<vec2f, 3>;
    for (var k = 0u; k < 3u; k++) {
        let corner = corners[3u * t + k];
        p[k] = vec2f(vertices[2u * corner], vertices[2u * corner + 1u]);
    }
    var best = 0u;
    var best_edge = 0u;
    var best_square = -1.0;
    for (var k = 0u; k < 3u; k++) {
        let along = p[(k + 1u) % 3u] - p[k];
        let square = dot(along, along);
        let edge = sides[3u * t + k];
        if (square > best_square || (square == best_square && edge < best_edge)) {
            best = k;
            best_edge = edge;
            best_square = square;
        }
    }
    new_longest[t] = best;
    if (is_too_large(p)) {
        atomicStore(&flags[best_edge], 1u);
    }
}

struct Count {
    triangles: u32,
}

@group(0) @binding(1) var<storage, read> longest: array<u32>;
@group(0) @binding(3) var<storage, read_write> changed: array<atomic<u32>>;
@group(0) @binding(4) var<uniform> spreading: Count;

// Launched again and again, until it leaves changed[0] at zero.
@compute @workgroup_size(BLOCK)
fn propagate(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    if (t >= spreading.triangles) {
        return;
    }
    let k = longest[t];
    let second = atomicLoad(&flags[sides[3u * t + (k + 1u) % 3u]]);
    let third = atomicLoad(&flags[sides[3u * t + (k + 2u) % 3u]]);
    if ((second | third) != 0u && atomicOr(&flags[sides[3u * t + k]], 1u) == 0u) {
        atomicStore(&changed[0], 1u);
    }
}

@group(0) @binding(1) var<storage, read> settled: array<u32>;
@group(0) @binding(2) var<storage, read_write> pieces: array<u32>;
@group(0) @binding(3) var<uniform> counting: Count;

// settled holds the flags, which no longer change.
@compute @workgroup_size(BLOCK)
fn count_pieces(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    if (t < counting.triangles) {
        pieces[t] = 1u + settled[sides[3u * t]] + settled[sides[3u * t + 1u]] + settled[sides[3u * t + 2u]];
    }
}

var<workgroup> sums: array<u32, BLOCK>;

// The sum of the values of all the workgroup's invocations up to and including t. All must call it.
fn workgroup_scan(t: u32, value: u32) -> u32 {
    var sum = value;
    for (var reach = 1u; reach < BLOCK; reach *= 2u) {
        sums[t] = sum;
        workgroupBarrier();
        if (t >= reach) {
            sum += sums[t - reach];
        }
        workgroupBarrier();
    }
    return sum;
}

struct Length {
    n: u32,
}

@group(0) @binding(0) var<storage, read> values: array<u32>;
@group(0) @binding(1) var<storage, read_write> scanned: array<u32>;
@group(0) @binding(2) var<storage, read_write> run_totals: array<u32>;
@group(0) @binding(3) var<uniform> scanning: Length;

// A scan of n values has n + 1 results: the sum before each value, and then the total.
// First, each workgroup scans its own run. Launched with enough workgroups to cover n + 1.
@compute @workgroup_size(BLOCK)
fn scan_runs(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let i = group.x * BLOCK + t;
    // BEGIN SOLUTION: Store the sum of the run's values before i, and the run's total.
    var value = 0u;
    if (i < scanning.n) {
        value = values[i];
    }
    let through = workgroup_scan(t, value);
    if (i <= scanning.n) {
        scanned[i] = through - value;
    }
    if (t == BLOCK - 1u) {
        run_totals[group.x] = through;
    }
    // END SOLUTION
}

@group(0) @binding(0) var<storage, read_write> all_totals: array<u32>;
@group(0) @binding(1) var<uniform> runs: Length;

// Then one workgroup turns each run's total into the sum of all the runs before it.
@compute @workgroup_size(BLOCK)
fn scan_totals(@builtin(local_invocation_index) t: u32) {
    let share = (runs.n + BLOCK - 1u) / BLOCK;
    let end = min((t + 1u) * share, runs.n);
    var own = 0u;
    for (var run = t * share; run < end; run++) {
        own += all_totals[run];
    }
    var before = workgroup_scan(t, own) - own;
    for (var run = t * share; run < end; run++) {
        let total = all_totals[run];
        all_totals[run] = before;
        before += total;
    }
}

@group(0) @binding(0) var<storage, read> earlier_runs: array<u32>;
@group(0) @binding(2) var<uniform> adding: Length;

// Last, with the same workgroups as scan_runs, that sum is added to each of the run's results.
@compute @workgroup_size(BLOCK)
fn add_totals(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let i = group.x * BLOCK + t;
    // BEGIN SOLUTION: Finish scanned[i].
    if (i <= adding.n) {
        scanned[i] += earlier_runs[group.x];
    }
    // END SOLUTION
}

struct Placing {
    triangles: u32,
    old_vertices: u32,
}

@group(0) @binding(1) var<storage, read> edge_ranks: array<u32>;
@group(0) @binding(2) var<storage, read_write> all_vertices: array<f32>;
@group(0) @binding(4) var<uniform> placing: Placing;

// Both triangles of an edge store its midpoint. That is no race, since they store the same bits.
@compute @workgroup_size(BLOCK)
fn place_midpoints(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    for (var k = 0u; k < 3u && t < placing.triangles; k++) {
        let edge = sides[3u * t + k];
        if (edge_ranks[edge + 1u] > edge_ranks[edge]) {
            let ends = 2u * vec2u(corners[3u * t + k], corners[3u * t + (k + 1u) % 3u]);
            let middle = 2u * (placing.old_vertices + edge_ranks[edge]);
            all_vertices[middle] = 0.5 * (all_vertices[ends.x] + all_vertices[ends.y]);
            all_vertices[middle + 1u] = 0.5 * (all_vertices[ends.x + 1u] + all_vertices[ends.y + 1u]);
        }
    }
}

struct Params {
    triangles: u32,
    old_vertices: u32,
    old_edges: u32,
}

// emit also has sides, longest and corners, at bindings 0, 1 and 3.
@group(0) @binding(2) var<storage, read> ranks: array<u32>;
@group(0) @binding(4) var<storage, read> firsts: array<u32>;
@group(0) @binding(5) var<storage, read_write> new_corners: array<u32>;
@group(0) @binding(6) var<storage, read_write> new_sides: array<u32>;
@group(0) @binding(7) var<uniform> params: Params;

// ranks is the scan of the flags.
fn is_flagged(edge: u32) -> bool {
    return ranks[edge + 1u] > ranks[edge];
}

// Corners, and the edges between them.
struct Triangle {
    a: u32,
    b: u32,
    c: u32,
    ab: u32,
    bc: u32,
    ca: u32,
}

// Triangle t, turned so that its side k is ab.
fn load(t: u32, k: u32) -> Triangle {
    let at = 3u * t + (k + vec3u(0u, 1u, 2u)) % 3u;
    return Triangle(corners[at.x], corners[at.y], corners[at.z], sides[at.x], sides[at.y], sides[at.z]);
}

fn store(row: u32, piece: Triangle) {
    new_corners[3u * row] = piece.a;
    new_corners[3u * row + 1u] = piece.b;
    new_corners[3u * row + 2u] = piece.c;
    new_sides[3u * row] = piece.ab;
    new_sides[3u * row + 1u] = piece.bc;
    new_sides[3u * row + 2u] = piece.ca;
}

// Half 0 or 1 of a cut from the middle of ab to c. The cut gets the edge number cut.
// The half's own ab is one of the parent's other two edges.
fn half_of(parent: Triangle, half: u32, cut: u32) -> Triangle {
    let m = params.old_vertices + ranks[parent.ab];
    let new_edge = params.old_edges + ranks[parent.ab];
    // Both neighbours agree: the part at the lower vertex number keeps the edge's number.
    if (half == 0u) {
        return Triangle(parent.c, parent.a, m, parent.ca, select(new_edge, parent.ab, parent.a < parent.b), cut);
    }
    return Triangle(parent.b, parent.c, m, parent.bc, cut, select(parent.ab, new_edge, parent.a < parent.b));
}

// firsts is the scan of the pieces.
@compute @workgroup_size(BLOCK)
fn emit(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    if (t >= params.triangles) {
        return;
    }
    // BEGIN SOLUTION: Store this triangle's pieces, in order, in the rows that the scan gives it.
    var row = firsts[t];
    let parent = load(t, longest[t]);
    if (!is_flagged(parent.ab)) {
        store(row, load(t, 0u));
        return;
    }

    // Each extra piece before this triangle has brought one cut.
    let first_cut = params.old_edges + ranks[params.old_edges] + firsts[t] - t;
    var cut = first_cut;
    for (var half = 0u; half < 2u; half++) {
        let child = half_of(parent, half, first_cut);
        if (is_flagged(child.ab)) {
            cut++;
            store(row, half_of(child, 0u, cut));
            store(row + 1u, half_of(child, 1u, cut));
            row += 2u;
        } else {
            store(row, child);
            row++;
        }
    }
    // END SOLUTION
}
