// Fails with budget: every product loads both of its factors.
const TILE = 16u;

struct Params {
    m: u32,
    n: u32,
    k: u32,
}

@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;
@group(0) @binding(3) var<uniform> params: Params;

@compute @workgroup_size(TILE, TILE)
fn matmul(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let m = params.m;
    let n = params.n;
    let k = params.k;
    let tx = local.x;
    let ty = local.y;
    let column = id.x;
    let row = id.y;
    var sum = 0.0;
    if (row < m && column < n) {
        for (var p = 0u; p < k; p++) {
            sum += a[row * k + p] * b[p * n + column];
        }
        c[row * n + column] = sum;
    }
}
