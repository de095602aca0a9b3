/* HOST SCRIPT
launch("expand", clusters, 64, [sources, weights, centres, starts, coefficients, order, h]);
// The sources are the targets too.
launch("evaluate", ceil_div(n, 64), 64, [sources, coefficients, centres, density, n, clusters, order, h]);

// `partials` has this many elements.
let blocks = ceil_div(n, 256);
// BEGIN SOLUTION: Launch your two kernels, to get from `density` to `entropy`.
launch("partial_sums", blocks, 64, [density, partials, n]);
launch("finish", 1, 64, [partials, entropy, blocks, n]);
// END SOLUTION

// The application also draws a map.
let m = rows * columns;
if m > 1 {
    launch("evaluate", ceil_div(m, 64), 64, [targets, coefficients, centres, map, m, clusters, order, h]);
}
*/

const BLOCK = 64u;
const MAX_ORDER = 10u;

struct Expansion {
    order: u32,
    h: f32,
}

@group(0) @binding(0) var<storage, read> sources: array<f32>;
@group(0) @binding(1) var<storage, read> weights: array<f32>;
@group(0) @binding(2) var<storage, read> centres: array<f32>;
@group(0) @binding(3) var<storage, read> starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> new_coefficients: array<f32>;
@group(0) @binding(5) var<uniform> expansion: Expansion;

// One column for each source of the tile. The spare one puts the rows into different banks.
var<workgroup> x_factors: array<array<f32, BLOCK + 1u>, MAX_ORDER>;
var<workgroup> y_factors: array<array<f32, BLOCK + 1u>, MAX_ORDER>;

fn centre_of(cluster: u32) -> vec2f {
    return vec2f(centres[2u * cluster], centres[2u * cluster + 1u]);
}

// Launched with one workgroup for each cluster.
@compute @workgroup_size(BLOCK)
fn expand(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let cluster = group.x;
    let order = expansion.order;
    let terms = order * (order + 1u) / 2u;

    // If t < terms, this invocation owns the coefficient with exponents i and j.
    var i = 0u;
    var j = t;
    while (i < order && j >= order - i) {
        j -= order - i;
        i++;
    }

    let centre = centre_of(cluster);
    let end = starts[cluster + 1u];
    var sum = 0.0;

    for (var first = starts[cluster]; first < end; first += BLOCK) {
        // First, an invocation stands for a source.
        let s = first + t;
        if (s < end) {
            let a = (vec2f(sources[2u * s], sources[2u * s + 1u]) - centre) / expansion.h;
            var factors = vec2f(weights[s] * exp(-dot(a, a)), 1.0);
            for (var k = 0u; k < order; k++) {
                x_factors[k][t] = factors.x;
                y_factors[k][t] = factors.y;
                factors *= 2.0 / f32(k + 1u) * a;
            }
        }
        workgroupBarrier();

        // Then it stands for a coefficient.
        if (t < terms) {
            let filled = min(BLOCK, end - first);
            for (var column = 0u; column < filled; column++) {
                sum += x_factors[i][column] * y_factors[j][column];
            }
        }
        workgroupBarrier();
    }

    if (t < terms) {
        new_coefficients[cluster * terms + t] = sum;
    }
}

struct Evaluation {
    m: u32,
    clusters: u32,
    order: u32,
    h: f32,
}

// Each kernel has bindings of its own. This one shares centres, at binding 2, with expand.
@group(0) @binding(0) var<storage, read> targets: array<f32>;
@group(0) @binding(1) var<storage, read> coefficients: array<f32>;
@group(0) @binding(3) var<storage, read_write> density: array<f32>;
@group(0) @binding(4) var<uniform> evaluation: Evaluation;

// Launched with enough workgroups to cover the m targets.
@compute @workgroup_size(BLOCK)
fn evaluate(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= evaluation.m) {
        return;
    }
    let order = evaluation.order;
    let place = vec2f(targets[2u * id.x], targets[2u * id.x + 1u]);
    let per_h = 1.0 / evaluation.h;
    var sum = 0.0;
    // The loops meet the coefficients in the order in which they are stored.
    var term = 0u;

    for (var cluster = 0u; cluster < evaluation.clusters; cluster++) {
        let b = (place - centre_of(cluster)) * per_h;
        // The exponential is a factor of every term, so the first monomial can carry it.
        var row_start = exp(-dot(b, b));
        for (var i = 0u; i < order; i++) {
            var monomial = row_start;
            for (var j = 0u; i + j < order; j++) {
                sum += coefficients[term] * monomial;
                monomial *= b.y;
                term++;
            }
            row_start *= b.x;
        }
    }
    density[id.x] = sum;
}

// BEGIN SOLUTION: Workgroup memory and a helper for both kernels can go here.
var<workgroup> partial: array<f32, BLOCK>;

// The sum of all the workgroup's values. Every invocation must call it.
fn workgroup_sum(t: u32, value: f32) -> f32 {
    partial[t] = value;
    workgroupBarrier();
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        workgroupBarrier();
    }
    return partial[0];
}
// END SOLUTION

struct Summing {
    n: u32,
}

@group(0) @binding(0) var<storage, read> values: array<f32>;
@group(0) @binding(1) var<storage, read_write> sums: array<f32>;
@group(0) @binding(2) var<uniform> summing: Summing;

@compute @workgroup_size(BLOCK)
fn partial_sums(
    @builtin(local_invocation_index) t: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    // BEGIN SOLUTION: Store the sum of this workgroup's share of the n values in sums[group.x].
    var own = 0.0;
    for (var i = group.x * BLOCK + t; i < summing.n; i += groups.x * BLOCK) {
        own += values[i];
    }
    let total = workgroup_sum(t, own);
    if (t == 0u) {
        sums[group.x] = total;
    }
    // END SOLUTION
}

struct Finishing {
    blocks: u32,
    n: u32,
}

@group(0) @binding(0) var<storage, read> partials: array<f32>;
@group(0) @binding(1) var<storage, read_write> entropy: array<f32>;
@group(0) @binding(2) var<uniform> finishing: Finishing;

@compute @workgroup_size(BLOCK)
fn finish(@builtin(local_invocation_index) t: u32) {
    // BEGIN SOLUTION: Add up the partials, and store the entropy.
    var own = 0.0;
    for (var block = t; block < finishing.blocks; block += BLOCK) {
        own += partials[block];
    }
    let total = workgroup_sum(t, own);
    if (t == 0u) {
        entropy[0] = -log(total / f32(finishing.n));
    }
    // END SOLUTION
}
