// Fails with budget: within a workgroup, neighbouring threads take neighbouring rows.
struct Params {
    width: u32,
    height: u32,
    pitch: u32,
}

@group(0) @binding(0) var<storage, read_write> image: array<f32>;
@group(0) @binding(1) var<uniform> params: Params;

@compute @workgroup_size(32, 8)
fn invert(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) t: u32) {
    let column = group.x * 32u + t / 8u;
    let row = group.y * 8u + t % 8u;
    if (column < params.width && row < params.height) {
        let i = row * params.pitch + column;
        image[i] = 1.0 - image[i];
    }
}
