const EPSILON = 0.01;
// The first node of the deepest level, and the number of nodes there.
const FINEST = 256;
// Areas are added up as whole numbers of 1 / SCALE.
const SCALE = 1048576.0;

// A peak is a centre in x and a floor in y.
fn height(peak: vec2f, x: f32) -> f32 {
    return 1.0 / (peak.y + (x - peak.x) * (x - peak.x));
}

fn simpson(peak: vec2f, start: f32, end: f32) -> f32 {
    return (end - start) / 6.0 * (height(peak, start) + 4.0 * height(peak, 0.5 * (start + end)) + height(peak, end));
}

// Node 1 is [0, 1], and the halves of node k are the nodes 2k and 2k + 1. Returns the ends in x and y.
fn interval_of(node: i32) -> vec2f {
    let nodes_in_level = 1 << firstLeadingBit(u32(node));
    return vec2f(f32(node - nodes_in_level), f32(node - nodes_in_level + 1)) / f32(nodes_in_level);
}

// Gives the area of a node's two halves, and tells whether that is good enough.
fn is_leaf(peak: vec2f, node: i32, area: ptr<function, f32>) -> bool {
    var is_close = false;
    // BEGIN SOLUTION: Set *area to the area of the two halves, and is_close by comparing that with the whole.
    let ends = interval_of(node);
    let middle = 0.5 * (ends.x + ends.y);
    *area = simpson(peak, ends.x, middle) + simpson(peak, middle, ends.y);
    is_close = abs(*area - simpson(peak, ends.x, ends.y)) <= 15.0 * EPSILON * (ends.y - ends.x);
    // END SOLUTION
    return is_close || node >= FINEST;
}

struct Batch {
    curves: i32,
}

@group(0) @binding(0) var<storage, read_write> roots: array<vec2i>;
@group(0) @binding(1) var<uniform> planted: Batch;

// Puts the whole of [0, 1] in the queue, for each curve.
@compute @workgroup_size(64)
fn plant(@builtin(global_invocation_id) id: vec3u) {
    let curve = i32(id.x);
    if (curve < planted.curves) {
        roots[curve] = vec2i(curve, 1);
    }
}

struct Params {
    count: i32,
}

@group(0) @binding(0) var<storage, read> peaks: array<vec2f>;
@group(0) @binding(1) var<storage, read> queue: array<vec2i>;
@group(0) @binding(2) var<storage, read_write> next_queue: array<vec2i>;
@group(0) @binding(3) var<storage, read_write> next_count: array<atomic<i32>>;
@group(0) @binding(4) var<storage, read_write> sums: array<atomic<i32>>;
@group(0) @binding(5) var<storage, read_write> leaves: array<atomic<i32>>;
@group(0) @binding(6) var<uniform> params: Params;

// One invocation for each of the queue's params.count entries. next_count[0] starts at 0.
@compute @workgroup_size(64)
fn refine(@builtin(global_invocation_id) id: vec3u) {
    let entry = i32(id.x);
    if (entry >= params.count) {
        return;
    }
    let curve = queue[entry].x;
    let node = queue[entry].y;
    let peak = peaks[curve];
    // BEGIN SOLUTION: Add a leaf to its curve's sum and count, or put both halves in the next queue.
    var area: f32;
    if (is_leaf(peak, node, &area)) {
        atomicAdd(&sums[curve], i32(round(area * SCALE)));
        atomicAdd(&leaves[curve], 1);
    } else {
        // One atomic reserves both places.
        let place = atomicAdd(&next_count[0], 2);
        next_queue[place] = vec2i(curve, 2 * node);
        next_queue[place + 1] = vec2i(curve, 2 * node + 1);
    }
    // END SOLUTION
}

@group(0) @binding(0) var<storage, read> totals: array<i32>;
@group(0) @binding(1) var<storage, read_write> areas: array<f32>;
@group(0) @binding(2) var<uniform> finished: Batch;

@compute @workgroup_size(64)
fn finish(@builtin(global_invocation_id) id: vec3u) {
    let curve = i32(id.x);
    if (curve < finished.curves) {
        areas[curve] = f32(totals[curve]) / SCALE;
    }
}

struct Drawing {
    count: i32,
    level: i32,
}

@group(0) @binding(2) var<storage, read_write> outline: array<f32>;
@group(0) @binding(3) var<storage, read_write> tree: array<f32>;
@group(0) @binding(4) var<uniform> drawing: Drawing;

// For the application: draws the queue's intervals of curve 0, with an invocation for each column of the pictures.
@compute @workgroup_size(64)
fn draw(@builtin(global_invocation_id) id: vec3u) {
    let column = i32(id.x);
    let x = (f32(column) + 0.5) / FINEST;
    outline[column] = height(peaks[0], x);
    for (var entry = 0; entry < drawing.count; entry++) {
        let node = queue[entry].y;
        let ends = interval_of(node);
        if (queue[entry].x == 0 && ends.x < x && x < ends.y) {
            outline[FINEST + column] = simpson(peaks[0], ends.x, ends.y) / (ends.y - ends.x);
            tree[drawing.level * FINEST + column] = f32(2 + node % 2);
        }
    }
}
