const TAU = 6.2831853;

// A complex number is a vec2f: the real part, and then the imaginary one.
fn times(a: vec2f, b: vec2f) -> vec2f { return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// e^(ik distance), with k = 2 pi. Whole wavelengths go first: sin and cos are only good from -pi to pi.
fn wave(distance: f32) -> vec2f {
    let angle = TAU * (distance - round(distance));
    return vec2f(cos(angle), sin(angle));
}

@group(0) @binding(0) var<storage, read> points: array<f32>;
@group(0) @binding(1) var<storage, read> charges: array<vec2f>;

fn load_point(i: i32) -> vec3f { return vec3f(points[3 * i], points[3 * i + 1], points[3 * i + 2]); }

// e^(ikr) / (4 pi r) for the distance between two points, or zero if they are the same.
fn green(a: vec3f, b: vec3f) -> vec2f {
    var result = vec2f(0.0);
    // BEGIN SOLUTION: Set result.
    let r = distance(a, b);
    if (r > 0.0) {
        result = wave(r) / (2.0 * TAU * r);
    }
    // END SOLUTION
    return result;
}

struct Params {
    n: i32,
}

@group(0) @binding(2) var<storage, read_write> field: array<vec2f>;
@group(0) @binding(3) var<uniform> params: Params;

// Launched with an invocation for each point.
@compute @workgroup_size(64)
fn direct(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    // BEGIN SOLUTION: Sum the field of all sources at point i.
    if (i < params.n) {
        let here = load_point(i);
        var sum = vec2f(0.0);
        for (var j = 0; j < params.n; j++) {
            sum += times(charges[j], green(here, load_point(j)));
        }
        field[i] = sum;
    }
    // END SOLUTION
}
