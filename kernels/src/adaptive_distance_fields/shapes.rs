//! Signed distances to the lesson's solids, which lie about the centre of the unit cube. Inside is negative.

pub type Vector = [f64; 3];
pub type Shape = fn(Vector) -> f64;

pub const SHAPES: [Shape; 3] = [ball, ornament, |p| ornament(p).min(gem(p))];

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

/// a + t b.
pub fn along(a: Vector, b: Vector, t: f64) -> Vector {
    [a[0] + t * b[0], a[1] + t * b[1], a[2] + t * b[2]]
}

fn ball(p: Vector) -> f64 {
    length(p.map(|x| x - 0.5)) - 0.3
}

/// A cube with the ball cut out of it, joined to a ring.
fn ornament(p: Vector) -> f64 {
    let q @ [x, y, z] = p.map(|x| x - 0.5);
    let beyond = q.map(|x| x.abs() - 0.24);
    let cube = length(beyond.map(|x| x.max(0.0))) + beyond[0].max(beyond[1]).max(beyond[2]).min(0.0);
    let ring = length([length([x, 0.0, z]) - 0.38, y, 0.0]) - 0.05;
    cube.max(-ball(p)).min(ring)
}

/// To a triangle, from either side, and to its plane, which is positive in front.
fn triangle(p: Vector, corners: [Vector; 3]) -> (f64, f64) {
    let cross = |a: Vector, b: Vector| {
        [0, 1, 2].map(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
    };
    let edges = [0, 1, 2].map(|k| along(corners[(k + 1) % 3], corners[k], -1.0));
    let offsets = corners.map(|corner| along(p, corner, -1.0));
    let normal = cross(edges[0], edges[1]);
    let height = dot(offsets[0], normal) / length(normal);
    if (0..3).all(|k| dot(cross(edges[k], offsets[k]), normal) >= 0.0) {
        return (height.abs(), height);
    }
    let to_edge = |k: usize| {
        let share = (dot(offsets[k], edges[k]) / dot(edges[k], edges[k])).clamp(0.0, 1.0);
        length(along(offsets[k], edges[k], -share))
    };
    (to_edge(0).min(to_edge(1)).min(to_edge(2)), height)
}

/// A mesh of eight triangles. It is convex, so a point is inside if it is behind them all.
fn gem(p: Vector) -> f64 {
    let (mut nearest, mut highest) = (f64::MAX, f64::MIN);
    for face in 0..8_u32 {
        let [x, y, z] = [1, 2, 4].map(|bit| if face & bit == 0 { 0.2 } else { -0.2 });
        let mut corners = [[x, 0.0, 0.0], [0.0, y, 0.0], [0.0, 0.0, z]];
        if face.count_ones() % 2 == 1 {
            corners.swap(0, 1);
        }
        let (distance, height) = triangle(p.map(|x| x - 0.5), corners);
        (nearest, highest) = (nearest.min(distance), highest.max(height));
    }
    nearest.copysign(highest)
}

/// By central differences.
pub fn gradient(field: impl Fn(Vector) -> f64, p: Vector) -> Vector {
    const STEP: f64 = 1e-5;
    let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    axes.map(|axis| (field(along(p, axis, STEP)) - field(along(p, axis, -STEP))) / (2.0 * STEP))
}
