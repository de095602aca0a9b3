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

    // BEGIN SOLUTION: Go through the cluster a tile at a time, and store new_coefficients[cluster * terms + t].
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
    // END SOLUTION
}

// The evaluation is given, written straight from the formula. The next exercise improves it.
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

fn power(base: f32, exponent: u32) -> f32 {
    var product = 1.0;
    for (var k = 0u; k < exponent; k++) {
        product *= base;
    }
    return product;
}

// Launched with enough workgroups to cover the m targets.
@compute @workgroup_size(BLOCK)
fn evaluate(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= evaluation.m) {
        return;
    }
    let order = evaluation.order;
    let place = vec2f(targets[2u * id.x], targets[2u * id.x + 1u]);
    var sum = 0.0;
    var term = 0u;
    for (var cluster = 0u; cluster < evaluation.clusters; cluster++) {
        let b = (place - centre_of(cluster)) / evaluation.h;
        for (var i = 0u; i < order; i++) {
            for (var j = 0u; i + j < order; j++) {
                sum += exp(-dot(b, b)) * coefficients[term] * power(b.x, i) * power(b.y, j);
                term++;
            }
        }
    }
    density[id.x] = sum;
}
