const HIT = 0.001;  // a ray that comes this close has hit
const MOST_STEPS = 128;

// The points origin + t * direction, for t from start up to end. The direction has length 1.
struct Ray {
    origin: vec3f,
    direction: vec3f,
    start: f32,
    end: f32,
}

// A leaf, and a point in the leaf's own coordinates, which run from 0 to 1.
struct Cell {
    index: i32,
    level: i32,
    at: vec3f,
}

// The field, for both kernels. Each declares its other bindings itself.
@group(0) @binding(0) var<storage, read> children: array<i32>;
@group(0) @binding(1) var<storage, read> corners: array<f32>;
@group(0) @binding(2) var<storage, read> corner_normals: array<f32>;
@group(0) @binding(3) var<storage, read> lattices: array<f32>;

// The blend of a cell's corner normals. That of corner k is the three floats from 24 * index + 3 * k.
fn blended_normal(index: i32, at: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    // BEGIN SOLUTION: Add up the eight normals, each with its trilinear weight.
    for (var k = 0; k < 8; k++) {
        let w = select(1.0 - at, at, (vec3i(k) & vec3i(1, 2, 4)) != vec3i(0));
        let i = 24 * index + 3 * k;
        sum += w.x * w.y * w.z * vec3f(corner_normals[i], corner_normals[i + 1], corner_normals[i + 2]);
    }
    // END SOLUTION
    return sum;
}

// The gradient of the triquadratic through a cell's 27 distances, lattices[27 * index + x + 3 * y + 9 * z].
fn curved_normal(index: i32, at: vec3f) -> vec3f {
    var sum = vec3f(0.0);
    // BEGIN SOLUTION: Add each distance's share to all three components.
    // The three parabolas and their slopes, for all three axes at once.
    let values = array((1.0 - at) * (1.0 - 2.0 * at), 4.0 * at * (1.0 - at), at * (2.0 * at - 1.0));
    let slopes = array(4.0 * at - 3.0, 4.0 - 8.0 * at, 4.0 * at - 1.0);
    for (var k = 0; k < 27; k++) {
        let value = vec3f(values[k % 3].x, values[k / 3 % 3].y, values[k / 9].z);
        let slope = vec3f(slopes[k % 3].x, slopes[k / 3 % 3].y, slopes[k / 9].z);
        sum += lattices[27 * index + k] * slope * value.yzx * value.zxy;
    }
    // END SOLUTION
    return sum;
}

// ---- The rest of the algorithm is given. ----

// The leaf that holds p, a point of the unit cube.
fn find_leaf(p: vec3f) -> Cell {
    var cell = Cell(0, 0, p);
    for (var first = children[0]; first != 0; first = children[cell.index]) {
        let upper = vec3i(cell.at >= vec3f(0.5));
        cell.index = first + upper.x + 2 * upper.y + 4 * upper.z;
        cell.at = 2.0 * cell.at - vec3f(upper);
        cell.level++;
    }
    return cell;
}

// Interpolates between a cell's eight corners, of which number x + 2y + 4z lies at (x, y, z).
fn trilinear(index: i32, at: vec3f) -> f32 {
    let first = 8 * index;
    var result = 0.0;
    let front = vec4f(corners[first], corners[first + 1], corners[first + 2], corners[first + 3]);
    let back = vec4f(corners[first + 4], corners[first + 5], corners[first + 6], corners[first + 7]);
    let square = mix(front, back, at.z);
    let edge = mix(square.xy, square.zw, at.y);
    result = mix(edge.x, edge.y, at.x);
    return result;
}

// Parallel rays from above, cut to a sphere within the unit cube. c and s are the view's cosine and sine.
fn ray_of(pixel: vec2u, side: i32, c: f32, s: f32) -> Ray {
    let u = (f32(pixel.x) + 0.5) / f32(side) - 0.5;
    let v = 0.5 - (f32(pixel.y) + 0.5) / f32(side);
    let reach = sqrt(max(0.24 - u * u - v * v, 0.0));
    let back = 0.8 - 0.6 * v;
    let origin = vec3f(0.5 + u * c + back * s, 1.1 + 0.8 * v, 0.5 - u * s + back * c);
    return Ray(origin, vec3f(-0.8 * s, -0.6, -0.8 * c), 1.0 - reach, 1.0 + reach);
}

// The brightness of a surface with this normal, of any length, under a lamp above the viewer's left.
fn shade(n: vec3f, c: f32, s: f32) -> f32 {
    let lamp = vec3f(0.48 * s - 0.36 * c, 0.8, 0.48 * c + 0.36 * s);
    return 0.2 + 0.8 * max(dot(n, lamp) / max(length(n), 1e-12), 0.0);
}

// The gradient of the trilinear field, which is linear along each axis.
fn flat_normal(index: i32, at: vec3f) -> vec3f {
    return vec3f(trilinear(index, at + vec3f(1.0, 0.0, 0.0)),
                 trilinear(index, at + vec3f(0.0, 1.0, 0.0)),
                 trilinear(index, at + vec3f(0.0, 0.0, 1.0))) - trilinear(index, at);
}

// Normal 0 is the trilinear cell's own, 1 the blended one, and 2 the triquadratic one.
fn normal_of(kind: i32, cell: Cell) -> vec3f {
    switch (kind) {
        case 0: { return flat_normal(cell.index, cell.at); }
        case 1: { return blended_normal(cell.index, cell.at); }
        default: { return curved_normal(cell.index, cell.at); }
    }
}

struct View {
    side: i32,
    c: f32,
    s: f32,
}

@group(0) @binding(4) var<storage, read_write> depths: array<f32>;
@group(0) @binding(5) var<storage, read_write> shades: array<f32>;
@group(0) @binding(6) var<storage, read_write> steps: array<f32>;
@group(0) @binding(7) var<storage, read_write> hit_levels: array<f32>;
@group(0) @binding(8) var<uniform> view: View;

// Each workgroup takes a patch of 8 x 8 pixels.
@compute @workgroup_size(8, 8)
fn render(@builtin(global_invocation_id) id: vec3u) {
    if (max(id.x, id.y) >= u32(view.side)) {
        return;
    }
    let pixel = i32(id.y) * view.side + i32(id.x);
    let ray = ray_of(id.xy, view.side, view.c, view.s);
    var cell = Cell();
    var hit = 0.0;
    var taken = 0;
    for (var t = ray.start; t < ray.end && taken < MOST_STEPS; taken++) {
        cell = find_leaf(ray.origin + t * ray.direction);
        let gap = trilinear(cell.index, cell.at);
        if (gap < HIT) {
            hit = t;
            break;
        }
        // Interpolation can overestimate the distance, so stop just past the cell's exit at the latest.
        // A ray that runs along a wall counts as going up, since the wall belongs to the cell above it.
        let room = select(cell.at, 1.0 - cell.at, ray.direction > vec3f(-1e-6));
        let walls = room / max(abs(ray.direction), vec3f(1e-9));
        t += min(gap, min(walls.x, min(walls.y, walls.z)) / f32(1 << u32(cell.level)) + 1e-4);
    }
    depths[pixel] = hit;
    steps[pixel] = f32(taken);
    hit_levels[pixel] = select(0.0, f32(cell.level), hit > 0.0);
    for (var kind = 0; kind < 3; kind++) {
        let brightness = shade(normal_of(kind, cell), view.c, view.s);
        shades[(3 * i32(id.y) + kind) * view.side + i32(id.x)] = select(0.0, brightness, hit > 0.0);
    }
}

struct Probing {
    count: i32,
}

@group(0) @binding(4) var<storage, read> probes: array<f32>;
@group(0) @binding(5) var<storage, read_write> leaves: array<i32>;
@group(0) @binding(6) var<storage, read_write> distances: array<f32>;
@group(0) @binding(7) var<storage, read_write> normals: array<f32>;
@group(0) @binding(8) var<uniform> probing: Probing;

// Tests the field at single points.
@compute @workgroup_size(64)
fn probe(@builtin(global_invocation_id) id: vec3u) {
    let i = i32(id.x);
    if (i >= probing.count) {
        return;
    }
    let cell = find_leaf(vec3f(probes[3 * i], probes[3 * i + 1], probes[3 * i + 2]));
    leaves[i] = cell.index;
    distances[i] = trilinear(cell.index, cell.at);
    for (var kind = 0; kind < 3; kind++) {
        let n = normal_of(kind, cell);
        for (var axis = 0; axis < 3; axis++) {
            normals[9 * i + 3 * kind + axis] = n[axis] / max(length(n), 1e-12);
        }
    }
}
