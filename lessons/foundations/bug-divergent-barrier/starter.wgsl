const BLOCK = 256u;

struct Params {
    n: u32,
    rounds: u32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> rod: array<f32, BLOCK>;

// Launched with one workgroup for each rod.
@compute @workgroup_size(BLOCK)
fn spread_heat(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) group: vec3u) {
    let n = params.n;
    let i = group.x * BLOCK + t;
    let is_inner = t > 0u && t < BLOCK - 1u && i < n - 1u;
    if (i < n) {
        rod[t] = x[i];
    }

    for (var step = 0u; step < params.rounds; step++) {
        workgroupBarrier();
        if (is_inner) {
            let next = 0.25 * rod[t - 1u] + 0.5 * rod[t] + 0.25 * rod[t + 1u];
            workgroupBarrier();
            rod[t] = next;
        }
    }

    if (i < n) {
        y[i] = rod[t];
    }
}
