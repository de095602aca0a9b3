const BLOCK = 256u;
const PATHS_PER_BLOCK = 1024u;
const PI = 3.14159265;

struct Params {
    paths: u32,
    assets: u32,
    strike: f32,
    rate: f32,
    years: f32,
}

@group(0) @binding(0) var<storage, read> key: array<u32>;
@group(0) @binding(1) var<storage, read> spots: array<f32>;
@group(0) @binding(2) var<storage, read> volatilities: array<f32>;
@group(0) @binding(3) var<storage, read> shares: array<f32>;
@group(0) @binding(4) var<storage, read> cholesky: array<f32>;
@group(0) @binding(5) var<storage, read_write> sums: array<f32>;
@group(0) @binding(6) var<storage, read_write> squares: array<f32>;
@group(0) @binding(7) var<uniform> params: Params;

// The upper 32 bits of the product. WGSL has no wider integers, so it is built from 16-bit halves.
fn high_product(a: u32, b: u32) -> u32 {
    let a_low = a & 0xFFFFu;
    let b_low = b & 0xFFFFu;
    let a_high = a >> 16u;
    let b_high = b >> 16u;
    let middle = a_high * b_low + ((a_low * b_low) >> 16u);
    return a_high * b_high + (middle >> 16u) + ((a_low * b_high + (middle & 0xFFFFu)) >> 16u);
}

// Four random words that depend only on the path's number and the key.
fn philox(path: u32, first_key: vec2u) -> vec4u {
    const M = 0xD2511F53u;
    const N = 0xCD9E8D57u;
    var words = vec4u(path, 0u, 0u, 0u);
    var k = first_key;
    for (var turn = 0; turn < 10; turn++) {
        words = vec4u(
            high_product(N, words.z) ^ words.y ^ k.x, N * words.z,
            high_product(M, words.x) ^ words.w ^ k.y, M * words.x,
        );
        k += vec2u(0x9E3779B9u, 0xBB67AE85u);
    }
    return words;
}

// Strictly between 0 and 1, and exact.
fn uniform_of(word: u32) -> f32 {
    return (f32(word >> 9u) + 0.5) * (1.0 / 8388608.0);
}

// Two independent normal numbers, by Box and Muller's method.
fn normal_pair(words: vec2u) -> vec2f {
    let radius = sqrt(max(-2.0 * log(uniform_of(words.x)), 0.0));
    let angle = PI * (2.0 * uniform_of(words.y) - 1.0);
    return radius * vec2f(cos(angle), sin(angle));
}

// A path's independent normal numbers: at least one for each asset.
fn draw(path: u32) -> vec4f {
    let words = philox(path, vec2u(key[0], key[1]));
    var more = vec2f(0.0);
    if (params.assets > 2u) {
        more = normal_pair(words.zw);
    }
    return vec4f(normal_pair(words.xy), more);
}

// The logarithm of the factor by which asset i has grown at expiry.
fn growth(i: u32, z: vec4f) -> f32 {
    var shock = 0.0;
    // BEGIN SOLUTION: Set shock to row i of the Cholesky factor times z.
    for (var k = 0u; k <= i; k++) {
        shock += cholesky[i * params.assets + k] * z[k];
    }
    // END SOLUTION
    let sigma = volatilities[i];
    return (params.rate - 0.5 * sigma * sigma) * params.years + sigma * sqrt(params.years) * shock;
}

// Discounted to today.
fn payoff(path: u32) -> f32 {
    let z = draw(path);
    var basket = 0.0;
    // BEGIN SOLUTION: Set basket to the value of all its holdings at expiry.
    for (var i = 0u; i < params.assets; i++) {
        basket += shares[i] * spots[i] * exp(growth(i, z));
    }
    // END SOLUTION
    return exp(-params.rate * params.years) * max(basket - params.strike, 0.0);
}

var<workgroup> partial: array<vec2f, BLOCK>;

// Adds up the pairs of all the workgroup's invocations, each of which must call it.
fn workgroup_totals(t: u32, pair: vec2f) -> vec2f {
    partial[t] = pair;
    // BEGIN SOLUTION: Fold partial, until its total lies at index 0 for all to read.
    workgroupBarrier();
    for (var stride = BLOCK / 2u; stride > 0u; stride /= 2u) {
        if (t < stride) {
            partial[t] += partial[t + stride];
        }
        workgroupBarrier();
    }
    // END SOLUTION
    return partial[0];
}

// Launched with one workgroup for every PATHS_PER_BLOCK paths.
@compute @workgroup_size(BLOCK)
fn simulate(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    // BEGIN SOLUTION: Total the payoffs of this workgroup's paths, and their squares.
    let first = group.x * PATHS_PER_BLOCK;
    let end = min(first + PATHS_PER_BLOCK, params.paths);
    var own = vec2f(0.0);
    for (var path = first + t; path < end; path += BLOCK) {
        let value = payoff(path);
        own += vec2f(value, value * value);
    }

    let totals = workgroup_totals(t, own);
    if (t == 0u) {
        sums[group.x] = totals.x;
        squares[group.x] = totals.y;
    }
    // END SOLUTION
}

struct Run {
    paths: u32,
}

// Each kernel has bindings of its own.
@group(0) @binding(0) var<storage, read> block_sums: array<f32>;
@group(0) @binding(1) var<storage, read> block_squares: array<f32>;
@group(0) @binding(2) var<storage, read_write> price: array<f32>;
@group(0) @binding(3) var<storage, read_write> margin: array<f32>;
@group(0) @binding(4) var<storage, read_write> counted: array<f32>;
@group(0) @binding(5) var<uniform> run: Run;

// Each workgroup makes one estimate, from more of the paths than the one before. The last uses them all.
@compute @workgroup_size(BLOCK)
fn estimate(
    @builtin(local_invocation_index) t: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let blocks = (run.paths + PATHS_PER_BLOCK - 1u) / PATHS_PER_BLOCK;
    let used = (group.x + 1u) * blocks / groups.x;
    var own = vec2f(0.0);
    for (var block = t; block < used; block += BLOCK) {
        own += vec2f(block_sums[block], block_squares[block]);
    }

    let totals = workgroup_totals(t, own);
    if (t == 0u) {
        let n = f32(min(used * PATHS_PER_BLOCK, run.paths));
        counted[group.x] = n;
        let mean = totals.x / n;
        price[group.x] = mean;
        margin[group.x] = 1.96 * sqrt(max(totals.y / n - mean * mean, 0.0) / n);
    }
}
