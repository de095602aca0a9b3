// Comments that start with @ make the buffers and launch the shader.
// @buffer x 100 indices
// @buffer y 100
// @buffer settings = 100, 0.5
// @dispatch main 2

struct Settings {
    n: u32,
    scale: f32,
}

@group(0) @binding(0) var<storage, read> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> y: array<f32>;
@group(0) @binding(2) var<uniform> settings: Settings;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < settings.n {
        y[id.x] += settings.scale * x[id.x];
    }
}
