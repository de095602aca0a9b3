struct Params {
    n: u32,
    steps: u32,
}

@group(0) @binding(0) var<storage, read> luminosity: array<f32>;
@group(0) @binding(1) var<storage, read_write> white: array<f32>;
@group(0) @binding(2) var<storage, read_write> black: array<f32>;
@group(0) @binding(3) var<storage, read_write> temperature: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

// Every pair has white in x and black in y.
fn albedo_of(cover: vec2f) -> f32 {
    return 0.5 * (1.0 - cover.x - cover.y) + 0.75 * cover.x + 0.25 * cover.y;
}

fn ground_temperature(albedo: f32, sun: f32) -> f32 {
    return sqrt(sqrt(917.0 * sun * (1.0 - albedo) / 5.670374e-8)) - 273.0;
}

fn birth_rates(temperatures: vec2f) -> vec2f {
    let discomfort = 22.5 - temperatures;
    return max(vec2f(0.0), 1.0 - 0.003265 * discomfort * discomfort);
}

// Launched once, with enough workgroups to cover n.
@compute @workgroup_size(256)
fn daisy_planets(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i >= params.n) {
        return;
    }
    // BEGIN SOLUTION: Take planet i through all the steps, and store its covers and its temperature.
    let sun = luminosity[i];
    var cover = vec2f(white[i], black[i]);

    for (var taken = 0u; taken < params.steps; taken++) {
        let bare = 1.0 - cover.x - cover.y;
        let albedo = albedo_of(cover);
        let felt = ground_temperature(albedo, sun) + 20.0 * (albedo - vec2f(0.75, 0.25));
        cover += 0.1 * cover * (bare * birth_rates(felt) - 0.3);
    }

    white[i] = cover.x;
    black[i] = cover.y;
    temperature[i] = ground_temperature(albedo_of(cover), sun);
    // END SOLUTION
}
