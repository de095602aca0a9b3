const BLOCK = 256u;
// The map of the largest areas allowed has this many rows and columns.
const MAP = 64u;

// Kernels over the triangles are launched with enough workgroups to cover them.
// Each kernel has bindings of its own, so a buffer can go by several names.

struct Marking {
    triangles: u32,
    cells: u32,
}

@group(0) @binding(0) var<storage, read> sides: array<u32>;
@group(0) @binding(1) var<storage, read_write> new_longest: array<u32>;
@group(0) @binding(2) var<storage, read_write> flags: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read> corners: array<u32>;
@group(0) @binding(4) var<storage, read> vertices: array<f32>;
@group(0) @binding(5) var<storage, read> limits: array<f32>;
@group(0) @binding(6) var<uniform> marking: Marking;

// Compares the area with the limit at the centroid. The mesh covers a square whose side is cells.
fn is_too_large(p: array<vec2f, 3>) -> bool {
    let area = 0.5 * ((p[1].x - p[0].x) * (p[2].y - p[0].y) - (p[1].y - p[0].y) * (p[2].x - p[0].x));
    let at = vec2u(16.0 * (p[0] + p[1] + p[2])) * MAP / (48u * marking.cells);
    return area > limits[at.y * MAP + at.x];
}

@compute @workgroup_size(BLOCK)
fn mark(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    if (t >= marking.triangles) {
        return;
    }
    var p: array<vec2f, 3>;
    for (var k = 0u; k < 3u; k++) {
        let corner = corners[3u * t + k];
        p[k] = vec2f(vertices[2u * corner], vertices[2u * corner + 1u]);
    }
    // BEGIN SOLUTION: Store the longest side in new_longest[t]. If the triangle is too large, flag that edge.
    var best = 0u;
    var best_edge = 0u;
    var best_square = -1.0;
    for (var k = 0u; k < 3u; k++) {
        let along = p[(k + 1u) % 3u] - p[k];
        let square = dot(along, along);
        let edge = sides[3u * t + k];
        if (square > best_square || (square == best_square && edge < best_edge)) {
            best = k;
            best_edge = edge;
            best_square = square;
        }
    }
    new_longest[t] = best;
    if (is_too_large(p)) {
        atomicStore(&flags[best_edge], 1u);
    }
    // END SOLUTION
}

struct Count {
    triangles: u32,
}

@group(0) @binding(1) var<storage, read> longest: array<u32>;
@group(0) @binding(3) var<storage, read_write> changed: array<atomic<u32>>;
@group(0) @binding(4) var<uniform> spreading: Count;

// Launched again and again, until it leaves changed[0] at zero.
@compute @workgroup_size(BLOCK)
fn propagate(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    if (t >= spreading.triangles) {
        return;
    }
    // BEGIN SOLUTION: If any side is flagged, flag the longest. Set changed[0] if that is news.
    let k = longest[t];
    let second = atomicLoad(&flags[sides[3u * t + (k + 1u) % 3u]]);
    let third = atomicLoad(&flags[sides[3u * t + (k + 2u) % 3u]]);
    if ((second | third) != 0u && atomicOr(&flags[sides[3u * t + k]], 1u) == 0u) {
        atomicStore(&changed[0], 1u);
    }
    // END SOLUTION
}

@group(0) @binding(1) var<storage, read> settled: array<u32>;
@group(0) @binding(2) var<storage, read_write> pieces: array<u32>;
@group(0) @binding(3) var<uniform> counting: Count;

// settled holds the flags, which no longer change.
@compute @workgroup_size(BLOCK)
fn count_pieces(@builtin(global_invocation_id) id: vec3u) {
    let t = id.x;
    if (t < counting.triangles) {
        pieces[t] = 1u + settled[sides[3u * t]] + settled[sides[3u * t + 1u]] + settled[sides[3u * t + 2u]];
    }
}
