struct Params {
    width: u32,
    height: u32,
    side: i32,
}

@group(0) @binding(0) var<storage, read> rays: array<f32>;
@group(0) @binding(1) var<storage, read> triangles: array<f32>;
@group(0) @binding(2) var<storage, read> words: array<u32>;
@group(0) @binding(3) var<storage, read> boxes: array<f32>;
@group(0) @binding(4) var<storage, read> starts: array<i32>;
@group(0) @binding(5) var<storage, read> lists: array<i32>;
@group(0) @binding(6) var<storage, read_write> depth: array<f32>;
@group(0) @binding(7) var<storage, read_write> view: array<f32>;
@group(0) @binding(8) var<uniform> params: Params;

const FAR = 1e30f;

struct Ray {
    origin: vec3f,
    direction: vec3f,
    inverse: vec3f, // 1 / direction, or very large where that is 0.
}

// The nearest hit so far, and what the search has cost.
struct Hit {
    t: f32,
    normal: vec3f,
    tests: i32,
    steps: i32,
}

// Each thread has its own.
var<private> ray: Ray;
var<private> hit: Hit;

fn load_ray(pixel: u32) {
    let i = 6u * pixel;
    let d = vec3f(rays[i + 3u], rays[i + 4u], rays[i + 5u]);
    ray = Ray(vec3f(rays[i], rays[i + 1u], rays[i + 2u]), d, 1.0 / select(d, vec3f(1e-20), d == vec3f()));
    hit.t = FAR;
}

// Stores the depth, and for the pictures a brightness and the two costs.
fn store(pixel: u32) {
    var brightness = 0.0;
    if (hit.t < FAR) {
        brightness = 0.15 + 0.85 * abs(dot(normalize(hit.normal), vec3f(0.6, -0.3, 0.74)));
    }
    depth[pixel] = select(0.0, hit.t, hit.t < FAR);
    view[3u * pixel] = brightness;
    view[3u * pixel + 1u] = f32(hit.tests);
    view[3u * pixel + 2u] = f32(hit.steps);
}

fn corner(i: i32) -> vec3f {
    return vec3f(triangles[3 * i], triangles[3 * i + 1], triangles[3 * i + 2]);
}

// Makes this triangle the hit, if the ray meets it sooner.
fn test_triangle(index: i32) {
    let a = corner(3 * index);
    let e = corner(3 * index + 1) - a;
    let f = corner(3 * index + 2) - a;
    hit.tests++;
    let s = ray.origin - a;
    let p = cross(ray.direction, f);
    let q = cross(s, e);
    let determinant = dot(e, p);
    if (determinant == 0.0) {
        return;
    }
    let scale = 1.0 / determinant;
    let t = dot(f, q) * scale;
    let u = dot(s, p) * scale;
    let v = dot(ray.direction, q) * scale;
    if (u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0 && t < hit.t) {
        hit.t = t;
        hit.normal = cross(e, f);
    }
}

// The ray is inside the box from t = x to t = y. It misses the box if x > y.
fn clip(low: vec3f, high: vec3f) -> vec2f {
    let a = (low - ray.origin) * ray.inverse;
    let b = (high - ray.origin) * ray.inverse;
    let enter = min(a, b);
    let leave = max(a, b);
    return vec2f(max(max(enter.x, enter.y), max(enter.z, 0.0)), min(min(leave.x, leave.y), leave.z));
}

// Where the ray enters box number i, or FAR if it never does.
fn box_entry(i: i32) -> f32 {
    let low = vec3f(boxes[6 * i], boxes[6 * i + 1], boxes[6 * i + 2]);
    let high = vec3f(boxes[6 * i + 3], boxes[6 * i + 4], boxes[6 * i + 5]);
    let span = clip(low, high);
    return select(FAR, span.x, span.x <= span.y);
}

// Tests the triangles that lists names, from start up to end.
fn test_list(start: i32, end: i32) {
    for (var entry = start; entry < end; entry++) {
        test_triangle(lists[entry]);
    }
}

// Along each axis, the t at which the ray leaves a cell.
fn leaves_at(at: vec3i) -> vec3f {
    let faces = vec3f(at) + select(vec3f(0.0), vec3f(1.0), ray.inverse > vec3f());
    return (faces / f32(params.side) - ray.origin) * ray.inverse;
}

// Tests the triangles of one cell, if it has any that could be the nearest.
fn visit(cell: i32) {
    // BEGIN SOLUTION: Find the cell's slot, if it is occupied. Test its box, and then its list.
    let bits = words[cell / 32 * 2];
    let own = 1u << u32(cell % 32);
    if ((bits & own) == 0u) {
        return;
    }
    let slot = i32(words[cell / 32 * 2 + 1] + countOneBits(bits & (own - 1u)));
    if (box_entry(slot) < hit.t) {
        test_list(starts[slot], starts[slot + 1]);
    }
    // END SOLUTION
}

// Launched with enough workgroups to cover the picture.
@compute @workgroup_size(8, 8)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= params.width || id.y >= params.height) {
        return;
    }
    load_ray(id.y * params.width + id.x);
    let side = params.side;
    let span = clip(vec3f(0.0), vec3f(1.0));
    if (span.x <= span.y) {
        var at = clamp(vec3i((ray.origin + span.x * ray.direction) * f32(side)), vec3i(0), vec3i(side - 1));
        let onward = select(vec3i(-1), vec3i(1), ray.inverse > vec3f());
        while (all(at >= vec3i(0)) && all(at < vec3i(side))) {
            let cell = (at.z * side + at.y) * side + at.x;
            hit.steps++;
            visit(cell);

            let t = leaves_at(at);
            let leave = min(min(t.x, t.y), t.z);
            // A hit beyond this cell may yet be hidden by a triangle of a later one.
            if (hit.t <= leave) {
                break;
            }
            if (t.x == leave) {
                at.x += onward.x;
            } else if (t.y == leave) {
                at.y += onward.y;
            } else {
                at.z += onward.z;
            }
        }
    }
    store(id.y * params.width + id.x);
}
