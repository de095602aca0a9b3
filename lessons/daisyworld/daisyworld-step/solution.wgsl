struct Params {
    width: i32,
    height: i32,
    luminosity: f32,
}

@group(0) @binding(0) var<storage, read> white: array<f32>;
@group(0) @binding(1) var<storage, read> black: array<f32>;
@group(0) @binding(2) var<storage, read_write> next_white: array<f32>;
@group(0) @binding(3) var<storage, read_write> next_black: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

// The sun is 0.7 times as bright at the poles as params.luminosity, and 1.2 times at the equator.
fn sun_on_row(row: i32) -> f32 {
    let latitude = f32(2 * row + 1) / f32(params.height) - 1.0;
    return params.luminosity * (1.2 - 0.5 * latitude * latitude);
}

// BEGIN SOLUTION: Helper functions can go here. A vec2f can carry both species at once.
// White in x and black in y, so that each formula serves both species.
fn covers(row: i32, column: i32) -> vec2f {
    let i = row * params.width + column;
    return vec2f(white[i], black[i]);
}

fn neighbour_sum(row: i32, column: i32) -> vec2f {
    let north = max(row - 1, 0);
    let south = min(row + 1, params.height - 1);
    let west = (column + params.width - 1) % params.width;
    let east = (column + 1) % params.width;
    return covers(north, column) + covers(south, column) + covers(row, west) + covers(row, east);
}
// END SOLUTION

// Launched with enough workgroups to cover width x height.
@compute @workgroup_size(32, 8)
fn daisy_step(@builtin(global_invocation_id) id: vec3u) {
    let column = i32(id.x);
    let row = i32(id.y);
    if (column >= params.width || row >= params.height) {
        return;
    }
    let i = row * params.width + column;
    let sun = sun_on_row(row);

    // BEGIN SOLUTION: Compute next_white[i] and next_black[i].
    let cover = covers(row, column);
    let bare = 1.0 - cover.x - cover.y;
    let albedo = 0.5 * bare + 0.75 * cover.x + 0.25 * cover.y;
    let temperature = sqrt(sqrt(917.0 * sun * (1.0 - albedo) / 5.670374e-8)) - 273.0;

    let discomfort = 22.5 - (temperature + 20.0 * (albedo - vec2f(0.75, 0.25)));
    let birth_rate = max(vec2f(0.0), 1.0 - 0.003265 * discomfort * discomfort);
    let growth = cover * (bare * birth_rate - 0.3);
    let next = cover + 0.1 * (growth + 0.1 * (neighbour_sum(row, column) - 4.0 * cover));
    next_white[i] = next.x;
    next_black[i] = next.y;
    // END SOLUTION
}
