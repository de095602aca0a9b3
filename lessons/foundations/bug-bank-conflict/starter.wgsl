const TILE = 32u;
const ROWS = 4u;

struct Params {
    width: u32,
    height: u32,
}

@group(0) @binding(0) var<storage, read> image: array<f32>;
@group(0) @binding(1) var<storage, read_write> transposed: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> tile: array<array<f32, TILE>, TILE>;

// image is height x width, and transposed is width x height.
// Launched with one workgroup for each TILE x TILE patch of image.
@compute @workgroup_size(TILE, ROWS)
fn transpose_image(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    let width = params.width;
    let height = params.height;
    let tx = local.x;
    let ty = local.y;
    let left = group.x * TILE;
    let top = group.y * TILE;
    for (var turn = 0u; turn < TILE / ROWS; turn++) {
        let k = turn * ROWS + ty;
        var pixel = 0.0;
        if (top + k < height && left + tx < width) {
            pixel = image[(top + k) * width + left + tx];
        }
        tile[k][tx] = pixel;
    }
    workgroupBarrier();

    // Column k of the patch is row left + k of the result.
    for (var turn = 0u; turn < TILE / ROWS; turn++) {
        let k = turn * ROWS + ty;
        if (left + k < width && top + tx < height) {
            transposed[(left + k) * height + top + tx] = tile[tx][k];
        }
    }
}
