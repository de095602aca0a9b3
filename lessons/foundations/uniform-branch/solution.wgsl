struct Params {
    n: u32,
    terms: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

fn exponential(x: f32, terms: u32) -> f32 {
    var sum = 1.0;
    for (var k = terms; k > 0u; k--) {
        sum = 1.0 + sum * x / f32(k);
    }
    return sum;
}

fn sine(x: f32, terms: u32) -> f32 {
    var sum = 1.0;
    for (var k = terms; k > 0u; k--) {
        sum = 1.0 - sum * x * x / f32(2u * k * (2u * k + 1u));
    }
    return x * sum;
}

// Launched with at least n threads in all.
@compute @workgroup_size(256)
fn two_series(@builtin(global_invocation_id) id: vec3u) {
    let thread = id.x;
    // BEGIN SOLUTION: Choose this thread's element, so that its whole warp calls the same function.
    let warp = thread / 32u;
    let lane = thread % 32u;
    // Two warps share 64 elements: the first takes the even ones, and the second the odd ones.
    let i = warp / 2u * 64u + 2u * lane + warp % 2u;

    if (i < params.n) {
        if (i % 2u == 0u) {
            y[i] = exponential(x[i], params.terms);
        } else {
            y[i] = sine(x[i], params.terms);
        }
    }
    // END SOLUTION
}
