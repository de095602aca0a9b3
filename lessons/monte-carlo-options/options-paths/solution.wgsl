const PI = 3.14159265;

struct Params {
    paths: u32,
    spot: f32,
    volatility: f32,
    strike: f32,
    rate: f32,
    years: f32,
}

@group(0) @binding(0) var<storage, read> key: array<u32>;
@group(0) @binding(1) var<storage, read_write> payoffs: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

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
    // BEGIN SOLUTION: Scramble words in ten rounds.
    var k = first_key;
    for (var turn = 0; turn < 10; turn++) {
        words = vec4u(
            high_product(N, words.z) ^ words.y ^ k.x, N * words.z,
            high_product(M, words.x) ^ words.w ^ k.y, M * words.x,
        );
        k += vec2u(0x9E3779B9u, 0xBB67AE85u);
    }
    // END SOLUTION
    return words;
}

// Strictly between 0 and 1, and exact.
fn uniform_of(word: u32) -> f32 {
    return (f32(word >> 9u) + 0.5) * (1.0 / 8388608.0);
}

// Launched with enough workgroups to cover the paths.
@compute @workgroup_size(256)
fn call_payoffs(@builtin(global_invocation_id) id: vec3u) {
    let path = id.x;
    if (path >= params.paths) {
        return;
    }
    // BEGIN SOLUTION: Draw this path's normal number, and store its discounted payoff.
    let words = philox(path, vec2u(key[0], key[1]));
    // Just below 1, a GPU's logarithm may come out just above zero.
    let radius = sqrt(max(-2.0 * log(uniform_of(words.x)), 0.0));
    let z = radius * cos(PI * (2.0 * uniform_of(words.y) - 1.0));

    let drift = (params.rate - 0.5 * params.volatility * params.volatility) * params.years;
    let at_expiry = params.spot * exp(drift + params.volatility * sqrt(params.years) * z);
    payoffs[path] = exp(-params.rate * params.years) * max(at_expiry - params.strike, 0.0);
    // END SOLUTION
}

@group(0) @binding(1) var<storage, read_write> shown_words: array<u32>;

// Shows the generator's words for the first four paths, so that it can be checked by itself.
@compute @workgroup_size(4)
fn first_words(@builtin(local_invocation_index) path: u32) {
    let words = philox(path, vec2u(key[0], key[1]));
    for (var i = 0u; i < 4u; i++) {
        shown_words[4u * path + i] = words[i];
    }
}
