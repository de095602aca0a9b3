/* HOST SCRIPT
let grid = [ceil_div(width, 32), ceil_div(height, 8)];
let now = [white, black];
let next = [next_white, next_black];

// BEGIN SOLUTION: Send the planet to the device.
upload(white);
upload(black);
// END SOLUTION

for step in 1..=steps {
    // BEGIN SOLUTION: Advance by one step, and leave `now` naming the newest pair.
    launch("daisy_step", grid, [32, 8], [now[0], now[1], next[0], next[1], width, height, luminosity]);
    let old = now; now = next; next = old;
    // END SOLUTION

    // Only the application draws.
    if draw_every > 0 && step % draw_every == 0 {
        launch("daisy_draw", grid, [32, 8], [now[0], now[1], planet, climate, width, height, luminosity]);
        frame();
    }
}

// BEGIN SOLUTION: Bring the result back into the host's `white` and `black`.
// After an odd number of steps, the newest pair is the spare one.
download(white, now[0]);
download(black, now[1]);
// END SOLUTION
*/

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

// White in x and black in y, so that each formula serves both species.
fn covers(row: i32, column: i32) -> vec2f {
    let i = row * params.width + column;
    return vec2f(white[i], black[i]);
}

fn albedo_of(cover: vec2f) -> f32 {
    return 0.5 * (1.0 - cover.x - cover.y) + 0.75 * cover.x + 0.25 * cover.y;
}

fn ground_temperature(albedo: f32, sun: f32) -> f32 {
    return sqrt(sqrt(917.0 * sun * (1.0 - albedo) / 5.670374e-8)) - 273.0;
}

fn neighbour_sum(row: i32, column: i32) -> vec2f {
    let north = max(row - 1, 0);
    let south = min(row + 1, params.height - 1);
    let west = (column + params.width - 1) % params.width;
    let east = (column + 1) % params.width;
    return covers(north, column) + covers(south, column) + covers(row, west) + covers(row, east);
}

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

    let cover = covers(row, column);
    let bare = 1.0 - cover.x - cover.y;
    let albedo = albedo_of(cover);
    let temperature = ground_temperature(albedo, sun);

    let discomfort = 22.5 - (temperature + 20.0 * (albedo - vec2f(0.75, 0.25)));
    let birth_rate = max(vec2f(0.0), 1.0 - 0.003265 * discomfort * discomfort);
    let growth = cover * (bare * birth_rate - 0.3);
    let next = cover + 0.1 * (growth + 0.1 * (neighbour_sum(row, column) - 4.0 * cover));
    next_white[i] = next.x;
    next_black[i] = next.y;
}

@group(0) @binding(2) var<storage, read_write> planet: array<f32>;
@group(0) @binding(3) var<storage, read_write> climate: array<f32>;

// For the application. A fixed lottery shows each cell as one white daisy, one black daisy or bare ground.
@compute @workgroup_size(32, 8)
fn daisy_draw(@builtin(global_invocation_id) id: vec3u) {
    let column = i32(id.x);
    let row = i32(id.y);
    if (column >= params.width || row >= params.height) {
        return;
    }
    let i = row * params.width + column;
    let cover = covers(row, column);
    climate[i] = ground_temperature(albedo_of(cover), sun_on_row(row));

    let hash = u32(i) * 2654435761u;
    let ticket = f32(((hash ^ (hash >> 15u)) * 2246822519u) >> 8u) / 16777216.0;
    var colour = vec3f(0.42, 0.56, 0.30);
    if (ticket < cover.x) {
        colour = vec3f(1.0);
    } else if (ticket >= 1.0 - cover.y) {
        colour = vec3f(0.05);
    }
    planet[3 * i] = colour.r;
    planet[3 * i + 1] = colour.g;
    planet[3 * i + 2] = colour.b;
}
