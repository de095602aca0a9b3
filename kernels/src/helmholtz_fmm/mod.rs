//! The field of point sources of wavelength 1, summed directly and by a fast multipole method of one level.
//! 4 × 4 × 4 boxes tile the cube from −1 to 1, x fastest. The points are sorted by box.

#[cfg(test)]
mod tests;

use std::f64::consts::{PI, TAU};
use std::ops::Range;

use crate::dg_level_set::basis::{Basis, legendre};
use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("helmholtz_fmm_direct", direct),
    ("helmholtz_fmm_near", |inputs| Ok([("near", Sources::of(inputs)?.near().concat())].into())),
    ("helmholtz_fmm", fast),
    ("helmholtz_fmm_sphere", sphere),
    ("helmholtz_fmm_tables", tables),
];

const BOXES: usize = 64;
/// The rows of the tables are padded to this many directions, with zeros.
const DIRECTIONS: usize = 128;

type Point = [f64; 3];
/// The real and the imaginary part.
type Complex = [f64; 2];

fn times([a, b]: Complex, [c, d]: Complex) -> Complex {
    [a * c - b * d, a * d + b * c]
}

fn sum(terms: impl Iterator<Item = Complex>) -> Complex {
    terms.fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d])
}

/// size · e^(ik·distance), with k = 2π.
fn wave(size: f64, distance: f64) -> Complex {
    let (sin, cos) = libm::sincos(TAU * distance);
    [size * cos, size * sin]
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// e^(ikr)/4πr. A source has no effect at its own place.
fn green(offset: Point) -> Complex {
    let r = dot(offset, offset).sqrt();
    if r == 0.0 { [0.0; 2] } else { wave(1.0 / (4.0 * PI * r), r) }
}

fn centre(index: usize) -> Point {
    [index % 4, index / 4 % 4, index / 16].map(|place| 0.5 * place as f64 - 0.75)
}

fn touches(offset: Point) -> bool {
    offset.iter().all(|step| step.abs() < 0.75)
}

/// Unit vectors with weights that add up to 4π: Gauss's rule in cos θ, times even steps round the axis.
fn directions(order: usize) -> Vec<(Point, f64)> {
    let (Basis { nodes, weights, .. }, around) = (Basis::new(order), 2 * order + 2);
    let direction = |i: usize| {
        let z = 2.0 * nodes[i / around] - 1.0;
        let [x, y] = wave((1.0 - z * z).sqrt(), (i % around) as f64 / around as f64);
        ([x, y, z], 4.0 * PI * weights[i / around] / around as f64)
    };
    (0..(order + 1) * around).map(direction).collect()
}

/// T(s, D) = Σ iˡ (2l + 1) hₗ(k|D|) Pₗ(s·D/|D|), times the direction's weight and ik/16π².
fn transfer((s, weight): (Point, f64), offset: Point, order: usize) -> Complex {
    let distance = dot(offset, offset).sqrt();
    let z = TAU * distance;
    // Hankel's function of degree l times iˡ⁺¹, and the one before it.
    let mut hankel = wave(1.0 / z, distance);
    let mut before = hankel;
    sum((0..=order).map(|l| {
        let odd = (2 * l + 1) as f64;
        let term = times(hankel, [odd * legendre(l, dot(s, offset) / distance).0 * weight / (8.0 * PI), 0.0]);
        (before, hankel) = (hankel, sum([times([0.0, odd / z], hankel), before].into_iter()));
        term
    }))
}

fn order(inputs: &Inputs) -> Result<usize, String> {
    match inputs.size("order")? {
        order @ ..=7 => Ok(order),
        _ => Err("the reference needs an `order` of at most 7, which has 128 directions".into()),
    }
}

/// The entry of the table of transfers for this offset between two boxes.
fn entry(offset: Point) -> usize {
    (dot(offset, [2.0, 14.0, 98.0]) + 171.0) as usize
}

/// A row of directions for each of the 7 × 7 × 7 offsets. Those of touching boxes are zero.
fn transfers(order: usize) -> Vec<Vec<Complex>> {
    let directions = directions(order);
    parallel::map(343, |entry| {
        let offset = [entry % 7, entry / 7 % 7, entry / 49].map(|place| 0.5 * place as f64 - 1.5);
        let mut row = vec![[0.0; 2]; DIRECTIONS];
        if !touches(offset) {
            row.iter_mut().zip(&directions).for_each(|(value, &s)| *value = transfer(s, offset, order));
        }
        row
    })
}

fn box_of(point: Point) -> usize {
    let [x, y, z] = point.map(|along| ((2.0 * along + 2.0) as usize).min(3));
    x + 4 * y + 16 * z
}

struct Sources<'a> {
    points: &'a [Point],
    charges: &'a [Complex],
}

impl<'a> Sources<'a> {
    fn of(inputs: &'a Inputs) -> Result<Self, String> {
        let n = inputs.size("n")?;
        let points: &[Point] = inputs.buffer("points", &[n, 3])?.as_chunks().0;
        if !points.is_sorted_by_key(|&point| box_of(point)) {
            return Err("the reference needs `points` that are sorted by box".into());
        }
        Ok(Self { points, charges: inputs.buffer("charges", &[n, 2])?.as_chunks().0 })
    }

    fn members(&self) -> Vec<Range<usize>> {
        let start = |index: usize| self.points.partition_point(|&point| box_of(point) < index);
        (0..BOXES).map(|index| start(index)..start(index + 1)).collect()
    }

    fn field_at(&self, target: Point, sources: Range<usize>) -> Complex {
        sum(sources.map(|j| times(self.charges[j], green(minus(target, self.points[j])))))
    }

    fn near(&self) -> Vec<Complex> {
        let members = self.members();
        parallel::map(self.points.len(), |i| {
            let own = centre(box_of(self.points[i]));
            let touching = (0..BOXES).filter(|&other| touches(minus(own, centre(other))));
            sum(touching.map(|other| self.field_at(self.points[i], members[other].clone())))
        })
    }

    fn far(&self, order: usize) -> Vec<Complex> {
        let (members, directions, transfers) = (self.members(), directions(order), transfers(order));
        let phase = |s: Point, i: usize| dot(s, minus(self.points[i], centre(box_of(self.points[i]))));
        // Aggregate: the plane wave that each box sends in each direction.
        let outgoing: Vec<Vec<Complex>> = parallel::map(BOXES, |from| {
            let sent =
                |s| sum(members[from].clone().map(|j| times(self.charges[j], wave(1.0, -phase(s, j)))));
            directions.iter().map(|&(s, _)| sent(s)).collect()
        });
        // Translate: directions do not mix.
        let incoming: Vec<Vec<Complex>> = parallel::map(BOXES, |to| {
            let row = |from: usize| &transfers[entry(minus(centre(to), centre(from)))];
            let received = |d: usize| sum((0..BOXES).map(|from| times(row(from)[d], outgoing[from][d])));
            (0..directions.len()).map(received).collect()
        });
        // Disaggregate: add up the waves that pass each point.
        parallel::map(self.points.len(), |i| {
            let waves = directions.iter().zip(&incoming[box_of(self.points[i])]);
            sum(waves.map(|(&(s, _), &height)| times(height, wave(1.0, phase(s, i)))))
        })
    }
}

fn direct(inputs: &Inputs) -> Results {
    let sources = Sources::of(inputs)?;
    let n = sources.points.len();
    Ok([("field", parallel::map(n, |i| sources.field_at(sources.points[i], 0..n)).concat())].into())
}

/// `near`, `far`, and the `field` that is their sum.
fn fast(inputs: &Inputs) -> Results {
    let sources = Sources::of(inputs)?;
    let (near, far) = (sources.near().concat(), sources.far(order(inputs)?).concat());
    let field = near.iter().zip(&far).map(|(near, far)| near + far).collect();
    Ok([("near", near), ("far", far), ("field", field)].into())
}

/// n points, sorted by box, with each one's box in `boxes` and each box's first point in `starts`. `side`² of them
/// are probes with no charge, on the plane y = 0, and `pixels` has their indices. The others spiral round a sphere
/// of this `radius`, with the charges e^(ikz) and some `noise`. `crowding` above 1 draws them to its upper pole.
fn sphere(inputs: &Inputs) -> Results {
    let (n, radius, noise) = (inputs.size("n")?, inputs.number("radius")?, inputs.number("noise")?);
    let side = if inputs.number("side")? == 0.0 { 0 } else { inputs.size("side")? };
    let (crowding, probes) = (inputs.number("crowding")?, side.saturating_mul(side));
    if probes >= n || !(0.0..=1.0).contains(&radius) || crowding <= 0.0 {
        return Err(
            "the generator needs `n` above `side`², a `radius` up to 1, and `crowding` above 0".into()
        );
    }
    let mut random = Random::new(inputs.seed);
    let point = |i: usize| match i.checked_sub(probes) {
        None => {
            let [x, z] = [i % side, i / side].map(|place| (2 * place + 1) as f64 / side as f64 - 1.0);
            (i, [x, 0.0, z], [0.0; 2])
        }
        Some(j) => {
            let z = 1.0 - 2.0 * libm::pow((j as f64 + 0.5) / (n - probes) as f64, crowding);
            let [x, y] = wave((1.0 - z * z).sqrt(), j as f64 * (1.5 - 1.25_f64.sqrt()));
            (i, [x, y, z].map(|along| radius * along), wave(1.0 + noise * random.normal(), radius * z))
        }
    };
    // A point is rounded as the kernels get it before its box is found.
    let rounded =
        |(i, point, charge): (usize, Point, Complex)| (i, point.map(|x| f64::from(x as f32)), charge);
    let mut by_box = vec![Vec::new(); BOXES];
    (0..n).map(point).map(rounded).for_each(|made| by_box[box_of(made.1)].push(made));
    let (mut points, mut charges, mut boxes) = (Vec::new(), Vec::new(), Vec::new());
    let (mut starts, mut pixels) = (vec![0.0], vec![0.0; probes.max(1)]);
    for (index, members) in by_box.into_iter().enumerate() {
        for (i, point, charge) in members {
            if i < probes {
                pixels[i] = boxes.len() as f64;
            }
            points.extend(point);
            charges.extend(charge);
            boxes.push(index as f64);
        }
        starts.push(boxes.len() as f64);
    }
    Ok([("points", points), ("charges", charges), ("boxes", boxes), ("starts", starts), ("pixels", pixels)]
        .into())
}

/// `directions` as [3, 128], and `transfers` as [343, 128, 2].
fn tables(inputs: &Inputs) -> Results {
    let (order, mut axes) = (order(inputs)?, vec![0.0; 3 * DIRECTIONS]);
    for (d, (s, _)) in directions(order).into_iter().enumerate() {
        (0..3).for_each(|axis| axes[axis * DIRECTIONS + d] = s[axis]);
    }
    Ok([("directions", axes), ("transfers", transfers(order).concat().concat())].into())
}
