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

// Where a box lies along x, y and z, each from 0 to 3.
fn place_of(box: i32) -> vec3i { return vec3i(box % 4, box / 4 % 4, box / 16); }

@group(0) @binding(2) var<storage, read> starts: array<i32>;

// The tables' rows have DIRECTIONS entries. Those past the real directions are zero.
const DIRECTIONS = 128;

@group(0) @binding(3) var<storage, read> directions: array<f32>;

fn load_direction(d: i32) -> vec3f {
    return vec3f(directions[d], directions[DIRECTIONS + d], directions[2 * DIRECTIONS + d]);
}

// Point i, measured from the centre of its box.
fn from_centre(i: i32, box: i32) -> vec3f { return load_point(i) + 0.75 - 0.5 * vec3f(place_of(box)); }

// The row of `transfers` that takes waves from one box to another. It is zero if they touch.
fn transfer_row(sender: i32, receiver: i32) -> i32 {
    return dot(place_of(receiver) - place_of(sender) + 3, vec3i(1, 7, 49));
}

@group(0) @binding(4) var<storage, read_write> outgoing: array<vec2f>;

// Launched with a workgroup for each box, and an invocation for each direction.
@compute @workgroup_size(DIRECTIONS)
fn aggregate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let box = i32(group.x);
    let d = i32(lane);
    // BEGIN SOLUTION: Store the wave that this box sends in direction d.
    let s = load_direction(d);
    let end = starts[box + 1];
    var sum = vec2f(0.0);
    for (var j = starts[box]; j < end; j++) {
        sum += times(charges[j], wave(-dot(s, from_centre(j, box))));
    }
    outgoing[box * DIRECTIONS + d] = sum;
    // END SOLUTION
}

// sent is the buffer `outgoing`. Binding 2 is `starts` again.
@group(0) @binding(0) var<storage, read> sent: array<vec2f>;
@group(0) @binding(1) var<storage, read> transfers: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> incoming: array<vec2f>;

// Launched like aggregate.
@compute @workgroup_size(DIRECTIONS)
fn translate(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let box = i32(group.x);
    let d = i32(lane);
    // BEGIN SOLUTION: Store the wave that reaches this box in direction d, unless the box is empty.
    if (starts[box] == starts[box + 1]) { return; }
    var sum = vec2f(0.0);
    for (var sender = 0; sender < 64; sender++) {
        let transfer = transfers[transfer_row(sender, box) * DIRECTIONS + d];
        sum += times(transfer, sent[sender * DIRECTIONS + d]);
    }
    incoming[box * DIRECTIONS + d] = sum;
    // END SOLUTION
}

struct Params {
    n: i32,
    count: i32,
}

// received is the buffer `incoming`. Bindings 0 and 3 are `points` and `directions` again.
@group(0) @binding(1) var<storage, read> boxes: array<i32>;
@group(0) @binding(2) var<storage, read> received: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> field: array<vec2f>;
@group(0) @binding(5) var<uniform> params: Params;

// Launched with an invocation for each point. `field` holds the near field, and `count` directions are real.
@compute @workgroup_size(64)
fn disaggregate(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    // BEGIN SOLUTION: Add the waves that pass point i to its field.
    if (i < params.n) {
        let box = boxes[i];
        let offset = from_centre(i, box);
        var sum = field[i];
        for (var d = 0; d < params.count; d++) {
            sum += times(received[box * DIRECTIONS + d], wave(dot(load_direction(d), offset)));
        }
        field[i] = sum;
    }
    // END SOLUTION
}

// e^(ikr) / (4 pi r) for the distance between two points, or zero if they are the same.
fn green(a: vec3f, b: vec3f) -> vec2f {
    var result = vec2f(0.0);
    let r = distance(a, b);
    if (r > 0.0) {
        result = wave(r) / (2.0 * TAU * r);
    }
    return result;
}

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
    }
}

struct Picture {
    n: i32,
    probes: u32,
}

@group(0) @binding(2) var<storage, read> pixels: array<i32>;
@group(0) @binding(3) var<storage, read> fast: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> image: array<f32>;
@group(0) @binding(5) var<storage, read_write> error: array<f32>;
@group(0) @binding(6) var<uniform> picture: Picture;

// For the application, with an invocation for each probe: its field, and how far that is from the direct sum.
@compute @workgroup_size(64)
fn paint(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= picture.probes) { return; }
    let i = pixels[id.x];
    let here = load_point(i);
    var exact = vec2f(0.0);
    for (var j = 0; j < picture.n; j++) {
        let charge = charges[j];
        if (any(charge != vec2f(0.0))) { exact += times(charge, green(here, load_point(j))); }
    }
    image[id.x] = fast[i].x;
    error[id.x] = distance(fast[i], exact);
}
