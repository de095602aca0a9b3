const TILE = 64u;

struct Params {
    n: u32,
    m: u32,
    h: f32,
}

@group(0) @binding(0) var<storage, read> sources: array<f32>;
@group(0) @binding(1) var<storage, read> weights: array<f32>;
@group(0) @binding(2) var<storage, read> targets: array<f32>;
@group(0) @binding(3) var<storage, read_write> density: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

var<workgroup> tile_places: array<vec2f, TILE>;
var<workgroup> tile_weights: array<f32, TILE>;

// Launched with enough workgroups to cover the m targets.
@compute @workgroup_size(TILE)
fn gauss_direct(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) t: u32) {
    let i = id.x;
    // BEGIN SOLUTION: Sum over all n sources, and store density[i].
    // An invocation with no target stays, to load its share of every tile.
    var place = vec2f(0.0);
    if (i < params.m) {
        place = vec2f(targets[2u * i], targets[2u * i + 1u]);
    }
    let scale = -1.0 / (params.h * params.h);
    var sum = 0.0;

    for (var first = 0u; first < params.n; first += TILE) {
        let s = first + t;
        if (s < params.n) {
            tile_places[t] = vec2f(sources[2u * s], sources[2u * s + 1u]);
            tile_weights[t] = weights[s];
        } else {
            tile_weights[t] = 0.0;
        }
        workgroupBarrier();

        for (var k = 0u; k < TILE; k++) {
            let apart = place - tile_places[k];
            sum += tile_weights[k] * exp(scale * dot(apart, apart));
        }
        // Nobody may refill the tile while others read it.
        workgroupBarrier();
    }

    if (i < params.m) {
        density[i] = sum;
    }
    // END SOLUTION
}
