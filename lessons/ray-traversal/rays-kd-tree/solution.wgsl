struct Params {
    width: u32,
    height: u32,
}

@group(0) @binding(0) var<storage, read> rays: array<f32>;
@group(0) @binding(1) var<storage, read> triangles: array<f32>;
@group(0) @binding(2) var<storage, read> links: array<i32>;
@group(0) @binding(3) var<storage, read> planes: array<f32>;
@group(0) @binding(4) var<storage, read> lists: array<i32>;
@group(0) @binding(5) var<storage, read_write> depth: array<f32>;
@group(0) @binding(6) var<storage, read_write> view: array<f32>;
@group(0) @binding(7) var<uniform> params: Params;

const FAR = 1e30f;
const STACK = 32;
const LEAF = 3;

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

// Tests the triangles that lists names, from start up to end.
fn test_list(start: i32, end: i32) {
    for (var entry = start; entry < end; entry++) {
        test_triangle(lists[entry]);
    }
}

// The ray meets a node's plane at t. It is on the side of near_node before that, and of far_node after.
struct Split {
    t: f32,
    near_node: i32,
    far_node: i32,
}

fn split_at(axis: i32, lower_child: i32, plane: f32) -> Split {
    let inverse = ray.inverse[axis];
    let is_falling = i32(inverse < 0.0);
    return Split((plane - ray.origin[axis]) * inverse, lower_child + is_falling, lower_child + 1 - is_falling);
}

// Launched with enough workgroups to cover the picture.
@compute @workgroup_size(8, 8)
fn trace_by_stack(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= params.width || id.y >= params.height) {
        return;
    }
    load_ray(id.y * params.width + id.x);
    let span = clip(vec3f(0.0), vec3f(1.0));
    // BEGIN SOLUTION: Search from span.x to span.y, and keep the far sides on a stack.
    var far_nodes: array<i32, STACK>;
    var far_leaves: array<f32, STACK>;
    var size = 0;
    var node = 0;
    var enter = span.x;
    var leave = span.y;
    while (enter < span.y && enter < hit.t) {
        for (var axis = links[3 * node]; axis != LEAF; axis = links[3 * node]) {
            hit.steps++;
            let split = split_at(axis, links[3 * node + 1], planes[node]);
            node = select(split.near_node, split.far_node, split.t <= enter);
            if (enter < split.t && split.t < leave) {
                far_nodes[size] = split.far_node;
                far_leaves[size] = leave;
                size++;
                leave = split.t;
            }
        }
        let start = links[3 * node + 1];
        test_list(start, start + links[3 * node + 2]);

        enter = leave;
        if (size > 0) {
            size--;
            node = far_nodes[size];
            leave = far_leaves[size];
        }
    }
    // END SOLUTION
    store(id.y * params.width + id.x);
}

// Launched with enough workgroups to cover the picture.
@compute @workgroup_size(8, 8)
fn trace_by_restart(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= params.width || id.y >= params.height) {
        return;
    }
    load_ray(id.y * params.width + id.x);
    let span = clip(vec3f(0.0), vec3f(1.0));
    // BEGIN SOLUTION: Search from span.x to span.y, and go back to the root after each leaf.
    var node = 0;
    var enter = span.x;
    var leave = span.y;
    while (enter < span.y && enter < hit.t) {
        for (var axis = links[3 * node]; axis != LEAF; axis = links[3 * node]) {
            hit.steps++;
            let split = split_at(axis, links[3 * node + 1], planes[node]);
            node = select(split.near_node, split.far_node, split.t <= enter);
            if (enter < split.t && split.t < leave) {
                leave = split.t;
            }
        }
        let start = links[3 * node + 1];
        test_list(start, start + links[3 * node + 2]);

        enter = leave;
        node = 0;
        leave = span.y;
    }
    // END SOLUTION
    store(id.y * params.width + id.x);
}
