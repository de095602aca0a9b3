// Fails with out-of-bounds: the tile of b hangs over its last row.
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

var<workgroup> tile_a: array<array<f32, TILE>, TILE>;
var<workgroup> tile_b: array<array<f32, TILE>, TILE>;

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
    for (var base = 0u; base < k; base += TILE) {
        var from_a = 0.0;
        if (row < m && base + tx < k) {
            from_a = a[row * k + base + tx];
        }
        var from_b = 0.0;
        if (column < n) {
            from_b = b[(base + ty) * n + column];
        }
        tile_a[ty][tx] = from_a;
        tile_b[ty][tx] = from_b;
        workgroupBarrier();

        for (var p = 0u; p < TILE; p++) {
            sum += tile_a[ty][p] * tile_b[p][tx];
        }
        workgroupBarrier();
    }

    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
