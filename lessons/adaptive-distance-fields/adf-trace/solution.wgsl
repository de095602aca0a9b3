const HIT = 0.001;  // a ray that comes this close has hit
const MOST_STEPS = 128;

// The points origin + t * direction, for t from start up to end. The direction has length 1.
struct Ray {
    origin: vec3f,
    direction: vec3f,
    start: f32,
    end: f32,
}

// The signed distance from p to shape 1, the ball, or to shape 2, the ornament.
fn distance_to(shape: i32, p: vec3f) -> f32 {
    let q = p - 0.5;
    let ball = length(q) - 0.3;
    let ring = length(vec2f(length(q.xz) - 0.38, q.y)) - 0.05;
    let beyond = abs(q) - 0.24;
    let cube = length(max(beyond, vec3f(0.0))) + min(max(beyond.x, max(beyond.y, beyond.z)), 0.0);
    var ornament = cube;
    // BEGIN SOLUTION: Cut the ball out of the cube, and then add the ring.
    ornament = min(max(cube, -ball), ring);
    // END SOLUTION
    return select(ornament, ball, shape == 1);
}

// The t of the hit, or 0 for a miss, and then the number of steps taken.
fn trace(shape: i32, ray: Ray) -> vec2f {
    var taken = 0;
    // BEGIN SOLUTION: March along the ray, and return on a hit.
    for (var t = ray.start; t < ray.end && taken < MOST_STEPS; taken++) {
        let gap = distance_to(shape, ray.origin + t * ray.direction);
        if (gap < HIT) {
            return vec2f(t, f32(taken));
        }
        t += gap;
    }
    // END SOLUTION
    return vec2f(0.0, f32(taken));
}

// ---- The rest of the algorithm is given. ----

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

struct View {
    side: i32,
    c: f32,
    s: f32,
    shape: i32,
}

@group(0) @binding(0) var<storage, read_write> depths: array<f32>;
@group(0) @binding(1) var<storage, read_write> shades: array<f32>;
@group(0) @binding(2) var<storage, read_write> steps: array<f32>;
@group(0) @binding(3) var<uniform> view: View;

// Each workgroup takes a patch of 8 x 8 pixels.
@compute @workgroup_size(8, 8)
fn render(@builtin(global_invocation_id) id: vec3u) {
    if (max(id.x, id.y) >= u32(view.side)) {
        return;
    }
    let pixel = i32(id.y) * view.side + i32(id.x);
    let ray = ray_of(id.xy, view.side, view.c, view.s);
    let found = trace(view.shape, ray);
    depths[pixel] = found.x;
    steps[pixel] = found.y;

    // The normal is the field's gradient, here by differences.
    let p = ray.origin + found.x * ray.direction;
    let normal = vec3f(distance_to(view.shape, p + vec3f(HIT, 0.0, 0.0)),
                       distance_to(view.shape, p + vec3f(0.0, HIT, 0.0)),
                       distance_to(view.shape, p + vec3f(0.0, 0.0, HIT))) - distance_to(view.shape, p);
    shades[pixel] = select(0.0, shade(normal, view.c, view.s), found.x > 0.0);
}
