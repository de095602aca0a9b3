struct Params {
    width: i32,
    height: i32,
    patch_radius: i32,
    window_radius: i32,
    sigma: f32,
    h: f32,
}

@group(0) @binding(0) var<storage, read> noisy: array<f32>;
@group(0) @binding(1) var<storage, read_write> restored: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

// Beyond the border of a picture of this size, the nearest edge pixel repeats.
fn pixel(size: vec2i, at: vec2i) -> f32 {
    let inside = clamp(at, vec2i(0), size - 1);
    return noisy[inside.y * size.x + inside.x];
}

// How much the patch around q looks like that around p, from 0 to 1.
// Two kernels call this, so it must use its arguments and not params.
fn patch_weight(size: vec2i, p: vec2i, q: vec2i, patch_radius: i32, sigma: f32, h: f32) -> f32 {
    var weight = 0.0;
    // BEGIN SOLUTION: Compare the two patches, and set weight.
    var sum = 0.0;
    for (var ky = -patch_radius; ky <= patch_radius; ky++) {
        for (var kx = -patch_radius; kx <= patch_radius; kx++) {
            let k = vec2i(kx, ky);
            let difference = pixel(size, p + k) - pixel(size, q + k);
            sum += difference * difference;
        }
    }
    let side = f32(2 * patch_radius + 1);
    let excess = max(sum / (side * side) - 2.0 * sigma * sigma, 0.0);
    weight = exp(-excess / (h * h));
    // END SOLUTION
    return weight;
}

// Launched with enough workgroups to cover width x height.
@compute @workgroup_size(16, 16)
fn denoise(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2i(params.width, params.height);
    // BEGIN SOLUTION: Find this invocation's pixel, and store the weighted mean of its window.
    let p = vec2i(id.xy);
    if (any(p >= size)) {
        return;
    }

    var weighted = 0.0;
    var weights = 0.0;
    for (var dy = -params.window_radius; dy <= params.window_radius; dy++) {
        for (var dx = -params.window_radius; dx <= params.window_radius; dx++) {
            let q = p + vec2i(dx, dy);
            let weight = patch_weight(size, p, q, params.patch_radius, params.sigma, params.h);
            weighted += weight * pixel(size, q);
            weights += weight;
        }
    }
    restored[p.y * size.x + p.x] = weighted / weights;
    // END SOLUTION
}

// For the application: every pixel's weight for the chosen one, whose coordinates run from 0 to 1.
struct Probe {
    width: i32,
    height: i32,
    patch_radius: i32,
    sigma: f32,
    h: f32,
    chosen_x: f32,
    chosen_y: f32,
}

@group(0) @binding(1) var<storage, read_write> likeness: array<f32>;
@group(0) @binding(2) var<uniform> probe: Probe;

@compute @workgroup_size(16, 16)
fn weigh_all(@builtin(global_invocation_id) id: vec3u) {
    let size = vec2i(probe.width, probe.height);
    let chosen = vec2i(vec2f(probe.chosen_x, probe.chosen_y) * vec2f(size));
    let q = vec2i(id.xy);
    if (all(q < size)) {
        likeness[q.y * size.x + q.x] = patch_weight(size, chosen, q, probe.patch_radius, probe.sigma, probe.h);
    }
}
