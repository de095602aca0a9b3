const CELLS = 32;
const LENGTH = 10.2603986;
const DT = 0.2;

// A particle lies between two nodes. The right one's share is `share`, and the left one has the rest.
struct Place {
    left: i32,
    right: i32,
    share: f32,
}

fn locate(x: f32) -> Place {
    let cells = x * (CELLS / LENGTH);
    let whole = floor(cells);
    return Place(i32(whole) & (CELLS - 1), (i32(whole) + 1) & (CELLS - 1), cells - whole);
}

struct Params {
    n: u32,
    scale: i32,
}

// places is the buffer x. `charge` starts as zeros.
@group(0) @binding(0) var<storage, read> places: array<f32>;
@group(0) @binding(1) var<storage, read_write> charge: array<atomic<i32>>;
@group(0) @binding(2) var<uniform> params: Params;

var<workgroup> own: array<atomic<i32>, CELLS>;

// Launched with fewer invocations than particles.
@compute @workgroup_size(256)
fn deposit(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(local_invocation_index) t: u32,
    @builtin(num_workgroups) groups: vec3u,
) {
    // BEGIN SOLUTION: Deposit this workgroup's particles in `own`, and then add that to `charge`.
    // Workgroup memory starts as zeros.
    for (var i = id.x; i < params.n; i += groups.x * 256u) {
        let place = locate(places[i]);
        let right = i32(round(place.share * f32(params.scale)));
        atomicAdd(&own[place.left], params.scale - right);
        atomicAdd(&own[place.right], right);
    }
    workgroupBarrier(); // The grid is complete.

    if (t < CELLS) {
        let total = atomicLoad(&own[t]);
        if (total != 0) { atomicAdd(&charge[t], total); }
    }
    // END SOLUTION
}

// `unit` is the density that one unit of charge makes.
struct Grid {
    unit: f32,
}

@group(0) @binding(0) var<storage, read> totals: array<i32>;
@group(0) @binding(1) var<storage, read_write> density: array<f32>;
@group(0) @binding(2) var<storage, read_write> new_field: array<f32>;
@group(0) @binding(3) var<uniform> grid: Grid;

var<workgroup> rises: array<f32, CELLS>;

// Launched with one workgroup.
@compute @workgroup_size(CELLS)
fn solve_field(@builtin(local_invocation_index) node: u32) {
    density[node] = grid.unit * f32(totals[node]);
    rises[node] = (1.0 - density[node]) * (LENGTH / CELLS);
    workgroupBarrier();

    // The field on the face after a node is the sum of the rises so far. The grid is so small
    // that each invocation can scan it all.
    var face = 0.0;
    var mean = 0.0;
    var after = 0.0;
    for (var j = 0u; j < CELLS; j++) {
        face += rises[j];
        mean += face / CELLS;
        if (j == node) { after = face; }
    }
    new_field[node] = after - 0.5 * rises[node] - mean;
}

struct Particles {
    n: u32,
}

@group(0) @binding(0) var<storage, read> field: array<f32>;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;
@group(0) @binding(2) var<storage, read_write> v: array<f32>;
@group(0) @binding(3) var<uniform> particles: Particles;

// Launched with an invocation for each particle.
@compute @workgroup_size(256)
fn push(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    if (i < particles.n) {
        var here = x[i];
        let place = locate(here);
        let felt = mix(field[place.left], field[place.right], place.share);
        let speed = v[i] - DT * felt;
        here += DT * speed;
        v[i] = speed;
        x[i] = here - LENGTH * floor(here / LENGTH);
    }
}
