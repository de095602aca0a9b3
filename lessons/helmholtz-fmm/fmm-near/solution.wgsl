const TAU = 6.2831853;

// A complex number is a vec2f: the real part, and then the imaginary one.
fn times(a: vec2f, b: vec2f) -> vec2f { return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// e^(ik distance), with k = 2 pi. Whole wavelengths go first: sin and cos are only good from -pi to pi.
fn wave(distance: f32) -> vec2f {
    let angle = TAU * (distance - round(distance));
    return vec2f(cos(angle), sin(angle));
}

@group(0) @binding(0) var<storage, read> points: array<f32>;
@group(0) @binding(1) var<storage, read> charges: array<vec2f>;

fn load_point(i: i32) -> vec3f { return vec3f(points[3 * i], points[3 * i + 1], points[3 * i + 2]); }

// e^(ikr) / (4 pi r) for the distance between two points, or zero if they are the same.
fn green(a: vec3f, b: vec3f) -> vec2f {
    var result = vec2f(0.0);
    let r = distance(a, b);
    if (r > 0.0) {
        result = wave(r) / (2.0 * TAU * r);
    }
    return result;
}

// Where a box lies along x, y and z, each from 0 to 3.
fn place_of(box: i32) -> vec3i { return vec3i(box % 4, box / 4 % 4, box / 16); }

@group(0) @binding(2) var<storage, read> starts: array<i32>;

const TILE = 64;

@group(0) @binding(3) var<storage, read_write> near: array<vec2f>;

var<workgroup> tile_points: array<vec3f, TILE>;
var<workgroup> tile_charges: array<vec2f, TILE>;

// The groups.x workgroups of row group.y share that box's points.
@compute @workgroup_size(TILE)
fn near_field(
    @builtin(local_invocation_index) lane: u32,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let t = i32(lane);
    let box = i32(group.y);
    let end = starts[box + 1];
    let own = place_of(box);

    for (var batch = starts[box] + i32(group.x) * TILE; batch < end; batch += i32(groups.x) * TILE) {
        let i = batch + t;
        // BEGIN SOLUTION: If i is below end, sum the field there of all sources in touching boxes.
        let here = load_point(min(i, end - 1));
        let low = max(own - 1, vec3i(0));
        let high = min(own + 1, vec3i(3));
        var sum = vec2f(0.0);
        for (var z = low.z; z <= high.z; z++) {
            for (var y = low.y; y <= high.y; y++) {
                // The boxes of a row follow each other, so their sources are one run.
                let row = 16 * z + 4 * y;
                let last = starts[row + high.x + 1];
                for (var first = starts[row + low.x]; first < last; first += TILE) {
                    let count = min(TILE, last - first);
                    if (t < count) {
                        tile_points[t] = load_point(first + t);
                        tile_charges[t] = charges[first + t];
                    }
                    workgroupBarrier(); // The tile is full.
                    if (i < end) {
                        for (var j = 0; j < count; j++) {
                            sum += times(tile_charges[j], green(here, tile_points[j]));
                        }
                    }
                    workgroupBarrier(); // The tile is free.
                }
            }
        }
        if (i < end) { near[i] = sum; }
        // END SOLUTION
    }
}
