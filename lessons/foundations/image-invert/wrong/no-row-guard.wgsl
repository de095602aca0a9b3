// Fails with out-of-bounds: the grid is rounded up downwards too.
struct Params {
    width: u32,
    height: u32,
    pitch: u32,
}

@group(0) @binding(0) var<storage, read_write> image: array<f32>;
@group(0) @binding(1) var<uniform> params: Params;

@compute @workgroup_size(32, 8)
fn invert(@builtin(global_invocation_id) id: vec3u) {
    let column = id.x;
    let row = id.y;
    if (column < params.width) {
        let i = row * params.pitch + column;
        image[i] = 1.0 - image[i];
    }
}
