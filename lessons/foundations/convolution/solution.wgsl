const TILE = 16;
const RADIUS = 2;
const TAPS = 2 * RADIUS + 1;
const SPAN = TILE + 2 * RADIUS;

const WEIGHTS = array(
    array<f32, TAPS>(-1, -2, 0, 2, 1),
    array<f32, TAPS>(-4, -8, 0, 8, 4),
    array<f32, TAPS>(-6, -12, 0, 12, 6),
    array<f32, TAPS>(-4, -8, 0, 8, 4),
    array<f32, TAPS>(-1, -2, 0, 2, 1),
);

struct Params {
    width: i32,
    height: i32,
}

@group(0) @binding(0) var<storage, read> image: array<f32>;
@group(0) @binding(1) var<storage, read_write> edges: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> tile: array<array<f32, SPAN>, SPAN>;

// Launched with enough workgroups to cover the image.
@compute @workgroup_size(TILE, TILE)
fn convolve(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    // Signed, because the halo reaches to the left of column 0.
    let width = params.width;
    let height = params.height;
    let tx = i32(local.x);
    let ty = i32(local.y);
    let left = i32(group.x) * TILE;
    let top = i32(group.y) * TILE;
    // BEGIN SOLUTION: Fill the tile, halo and all. Then weigh this thread's window from it.
    for (var slot = ty * TILE + tx; slot < SPAN * SPAN; slot += TILE * TILE) {
        let row = clamp(top + slot / SPAN - RADIUS, 0, height - 1);
        let column = clamp(left + slot % SPAN - RADIUS, 0, width - 1);
        tile[slot / SPAN][slot % SPAN] = image[row * width + column];
    }
    workgroupBarrier();

    if (top + ty < height && left + tx < width) {
        var sum = 0.0;
        for (var j = 0; j < TAPS; j++) {
            for (var i = 0; i < TAPS; i++) {
                sum += WEIGHTS[j][i] * tile[ty + j][tx + i];
            }
        }
        edges[(top + ty) * width + left + tx] = sum;
    }
    // END SOLUTION
}
