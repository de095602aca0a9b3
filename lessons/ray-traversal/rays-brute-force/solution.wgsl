struct Params {
    width: u32,
    height: u32,
    count: i32,
}

@group(0) @binding(0) var<storage, read> rays: array<f32>;
@group(0) @binding(1) var<storage, read> triangles: array<f32>;
@group(0) @binding(2) var<storage, read_write> depth: array<f32>;
@group(0) @binding(3) var<storage, read_write> view: array<f32>;
@group(0) @binding(4) var<uniform> params: Params;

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
    // BEGIN SOLUTION: Solve for t, u and v. For a nearer hit, set its t, and its normal to cross(e, f).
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
    // END SOLUTION
}

// Launched with enough workgroups to cover the picture.
@compute @workgroup_size(8, 8)
fn trace(@builtin(global_invocation_id) id: vec3u) {
    if (id.x >= params.width || id.y >= params.height) {
        return;
    }
    load_ray(id.y * params.width + id.x);
    // BEGIN SOLUTION: Test each of the params.count triangles.
    for (var index = 0; index < params.count; index++) {
        test_triangle(index);
    }
    // END SOLUTION
    store(id.y * params.width + id.x);
}
