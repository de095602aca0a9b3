//! Rays, triangles and boxes.

pub type Vector = [f64; 3];
/// An origin, and a direction of length 1.
pub type Ray = [Vector; 2];
pub type Triangle = [Vector; 3];

pub fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub fn unit(a: Vector) -> Vector {
    let length = dot(a, a).sqrt();
    a.map(|part| part / length)
}

/// Where a ray meets a triangle's plane: origin + t·direction = a + u(b − a) + v(c − a).
pub struct Crossing {
    pub t: f64,
    pub u: f64,
    pub v: f64,
    /// How far rounding to `f32` could move u and v, and how far t.
    pub slack: f64,
    pub t_slack: f64,
}

impl Crossing {
    /// By Cramer's rule. None if the ray is parallel to the plane.
    pub fn of(&[origin, direction]: &Ray, &[a, b, c]: &Triangle) -> Option<Self> {
        let (e, f, s) = (minus(b, a), minus(c, a), minus(origin, a));
        let (p, q) = (cross(direction, f), cross(s, e));
        let determinant = dot(e, p);
        let edge = dot(e, e).max(dot(f, f)).sqrt();
        let slack = 1e-6 * (dot(s, s).sqrt() + edge) * edge / determinant.abs();
        let [t, u, v] = [dot(f, q), dot(s, p), dot(direction, q)].map(|volume| volume / determinant);
        (determinant != 0.0).then_some(Self { t, u, v, slack, t_slack: slack * edge })
    }

    /// Whether it lies ahead of the ray and in the triangle, by this many slacks to spare.
    pub fn is_within(&self, slacks: f64) -> bool {
        self.u.min(self.v).min(1.0 - self.u - self.v) >= slacks * self.slack && self.t > slacks * self.t_slack
    }
}

/// A box whose faces lie along the axes.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: Vector,
    pub high: Vector,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };
    /// Boxes are this much too large, so that rounding cannot steer a ray past a triangle.
    pub const MARGIN: f64 = 1e-5;

    pub fn around(&[a, b, c]: &Triangle) -> Self {
        Self {
            low: [0, 1, 2].map(|axis| a[axis].min(b[axis]).min(c[axis]) - Self::MARGIN),
            high: [0, 1, 2].map(|axis| a[axis].max(b[axis]).max(c[axis]) + Self::MARGIN),
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: [0, 1, 2].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1, 2].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    pub fn longest_axis(&self) -> usize {
        let size = minus(self.high, self.low);
        (1..3).fold(0, |longest, axis| if size[axis] > size[longest] { axis } else { longest })
    }

    pub fn numbers(&self) -> impl Iterator<Item = f64> + use<> {
        self.low.into_iter().chain(self.high)
    }

    /// The slab test: where a ray is first between all three pairs of faces, or infinity if it never is.
    pub fn entry(&self, origin: Vector, inverse_direction: Vector) -> f64 {
        let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
        for axis in 0..3 {
            let [a, b] =
                [self.low, self.high].map(|face| (face[axis] - origin[axis]) * inverse_direction[axis]);
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        if enter <= leave { enter } else { f64::INFINITY }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_straight_down_meets_the_unit_triangle() {
        let triangle = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let origin = [0.25, 0.25, 1.0];
        let at = Crossing::of(&[origin, [0.0, 0.0, -1.0]], &triangle).unwrap();
        assert_eq!((at.t, at.u, at.v, at.is_within(1.0)), (1.0, 0.25, 0.25, true));
        assert!(!Crossing::of(&[origin, [0.0, 0.0, 1.0]], &triangle).unwrap().is_within(-1.0));
        assert!(Crossing::of(&[origin, [1.0, 0.0, 0.0]], &triangle).is_none());
        let entry = Bounds::around(&triangle).entry(origin, [f64::INFINITY, f64::INFINITY, -1.0]);
        assert_eq!(entry, 1.0 - Bounds::MARGIN);
    }
}
