const PATCH = 32u;
const ROWS = 8u;

struct Params {
    width: u32,
    height: u32,
}

@group(0) @binding(0) var<storage, read> image: array<f32>;
@group(0) @binding(1) var<storage, read_write> brighter: array<f32>;
@group(0) @binding(2) var<uniform> params: Params;

// Launched with one workgroup for each PATCH x PATCH patch of the image.
@compute @workgroup_size(PATCH, ROWS)
fn brighten(@builtin(local_invocation_id) local: vec3u, @builtin(workgroup_id) group: vec3u) {
    let width = params.width;
    let tx = local.x;
    let left = group.x * PATCH;
    let top = group.y * PATCH;
    for (var k = local.y; k < PATCH; k += ROWS) {
        let row = top + k;
        let column = left + tx;
        if (row < params.height && column < width) {
            brighter[row * width + column] = sqrt(image[row * width + column]);
        }
    }
}
