const TILE = 64u;
const SOFTENING = 0.01;

struct Params {
    n: u32,
}

@group(0) @binding(0) var<storage, read> positions: array<vec2f>;
@group(0) @binding(1) var<storage, read> masses: array<f32>;
@group(0) @binding(2) var<storage, read_write> accelerations: array<vec2f>;
@group(0) @binding(3) var<uniform> params: Params;

// A star's x, y and mass, padded to one 16-byte access.
var<workgroup> tile: array<vec4f, TILE>;

// Launched with at least n threads in all.
@compute @workgroup_size(TILE)
fn attract(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let n = params.n;
    let i = group.x * TILE + t;
    // BEGIN SOLUTION: Sum the pulls on star i, taking the others TILE at a time through the tile.
    let own = positions[min(i, n - 1u)];
    var sum = vec2f();
    for (var base = 0u; base < n; base += TILE) {
        // A star with no mass pulls on nothing, so the last tile needs no shorter loop.
        var star = vec4f();
        if (base + t < n) {
            star = vec4f(positions[base + t], masses[base + t], 0.0);
        }
        tile[t] = star;
        workgroupBarrier();

        for (var k = 0u; k < TILE; k++) {
            let other = tile[k];
            let d = other.xy - own;
            let inverse = inverseSqrt(SOFTENING + dot(d, d));
            sum += other.z * inverse * inverse * inverse * d;
        }
        workgroupBarrier();
    }

    if (i < n) {
        accelerations[i] = sum;
    }
    // END SOLUTION
}

struct Step {
    count: u32,
    dt: f32,
}

// The accelerations, velocities and positions, as plain floats.
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> v: array<f32>;
@group(0) @binding(2) var<storage, read_write> p: array<f32>;
@group(0) @binding(3) var<uniform> time_step: Step;

// Launched with a thread for each of the count coordinates.
@compute @workgroup_size(256)
fn advance(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i < time_step.count) {
        v[i] += time_step.dt * a[i];
        p[i] += time_step.dt * v[i];
    }
}
