const EPSILON = 0.01;
// The first node of the deepest level, and the number of nodes there.
const FINEST = 256;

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
    let ends = interval_of(node);
    let middle = 0.5 * (ends.x + ends.y);
    *area = simpson(peak, ends.x, middle) + simpson(peak, middle, ends.y);
    return abs(*area - simpson(peak, ends.x, ends.y)) <= 15.0 * EPSILON * (ends.y - ends.x) || node >= FINEST;
}

struct Params {
    curves: i32,
}

@group(0) @binding(0) var<storage, read> peaks: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> areas: array<f32>;
@group(0) @binding(2) var<storage, read_write> leaves: array<i32>;
@group(0) @binding(3) var<uniform> params: Params;

// One invocation for each curve.
@compute @workgroup_size(64)
fn integrate(@builtin(global_invocation_id) id: vec3u) {
    let curve = i32(id.x);
    if (curve >= params.curves) {
        return;
    }
    let peak = peaks[curve];
    // BEGIN SOLUTION: Walk this curve's whole tree, and store its area and its number of leaves.
    var total = 0.0;
    var count = 0;
    var node = 1;
    loop {
        var area: f32;
        if (is_leaf(peak, node, &area)) {
            total += area;
            count++;
            // Climb out of every right half that is now done, and step to the next right half.
            node += 1;
            node >>= countTrailingZeros(u32(node));
        } else {
            node *= 2;
        }
        if (node == 1) {
            break;
        }
    }
    areas[curve] = total;
    leaves[curve] = count;
    // END SOLUTION
}
