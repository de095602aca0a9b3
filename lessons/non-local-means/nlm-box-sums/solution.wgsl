const BLOCK = 16;
// patch_radius + window_radius is at most this.
const MAX_HALO = 13;
const MAX_SIDE = BLOCK + 2 * MAX_HALO;
// patch_radius is at most 3.
const MAX_SPAN = BLOCK + 2 * 3;
// A warp covers two rows of 16. With rows 48 floats apart, they fall into different banks.
const PITCH = 48;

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

var<workgroup> tile: array<array<f32, PITCH>, MAX_SIDE>;
var<workgroup> squares: array<array<f32, PITCH>, MAX_SPAN>;
var<workgroup> row_sums: array<array<f32, BLOCK>, MAX_SPAN>;

// Beyond the border, the nearest edge pixel repeats.
fn pixel(x: i32, y: i32) -> f32 {
    return noisy[clamp(y, 0, params.height - 1) * params.width + clamp(x, 0, params.width - 1)];
}

// From the sum of the squared differences of two patches.
fn weight_of(sum: f32) -> f32 {
    let side = f32(2 * params.patch_radius + 1);
    return exp(-max(sum / (side * side) - 2.0 * params.sigma * params.sigma, 0.0) / (params.h * params.h));
}

// Launched with enough workgroups to cover width x height.
@compute @workgroup_size(BLOCK, BLOCK)
fn denoise(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    let tx = i32(local.x);
    let ty = i32(local.y);
    let x = i32(group.x) * BLOCK + tx;
    let y = i32(group.y) * BLOCK + ty;
    let patch_radius = params.patch_radius;
    let window_radius = params.window_radius;
    let halo = patch_radius + window_radius;

    // Invocations beyond the picture's edge help too: their cells are the halo of those within it.
    let corner = vec2i(group.xy) * BLOCK - halo;
    for (var row = ty; row < BLOCK + 2 * halo; row += BLOCK) {
        for (var column = tx; column < BLOCK + 2 * halo; column += BLOCK) {
            tile[row][column] = pixel(corner.x + column, corner.y + row);
        }
    }
    workgroupBarrier();

    // The workgroup's patches together cover span x span pixels, from tile[window_radius][window_radius] on.
    let span = BLOCK + 2 * patch_radius;
    var weighted = 0.0;
    var weights = 0.0;
    for (var dy = -window_radius; dy <= window_radius; dy++) {
        for (var dx = -window_radius; dx <= window_radius; dx++) {
            var sum = 0.0;
            // BEGIN SOLUTION: Fill squares, then row_sums, and then add up this invocation's sum.
            for (var row = ty; row < span; row += BLOCK) {
                for (var column = tx; column < span; column += BLOCK) {
                    let own = vec2i(column, row) + window_radius;
                    let difference = tile[own.y][own.x] - tile[own.y + dy][own.x + dx];
                    squares[row][column] = difference * difference;
                }
            }
            // This also keeps row_sums from being rewritten while the last offset's readers are at work.
            workgroupBarrier();

            for (var row = ty; row < span; row += BLOCK) {
                var across = 0.0;
                for (var k = 0; k <= 2 * patch_radius; k++) {
                    across += squares[row][tx + k];
                }
                row_sums[row][tx] = across;
            }
            workgroupBarrier();

            for (var k = 0; k <= 2 * patch_radius; k++) {
                sum += row_sums[ty + k][tx];
            }
            // END SOLUTION
            let weight = weight_of(sum);
            weighted += weight * tile[ty + halo + dy][tx + halo + dx];
            weights += weight;
        }
    }
    if (x < params.width && y < params.height) {
        restored[y * params.width + x] = weighted / weights;
    }
}
