//! Sphere tracing of signed distance fields, given by a formula or sampled in an octree.

mod hash;
mod octree;
mod shapes;
mod tables;
#[cfg(test)]
mod tests;

use crate::{Functions, Inputs, Results, parallel};
use octree::{Cell, find, trilinear, triquadratic};
use shapes::{SHAPES, Shape, Vector, along, gradient, length};

pub const FUNCTIONS: Functions = &[
    ("adaptive_distance_fields_formula", trace_formula),
    ("adaptive_distance_fields_octree", trace_octree),
    ("adaptive_distance_fields_normals", normals),
    ("adaptive_distance_fields_tables", tables::generate),
];

/// A ray that comes this close has hit.
const HIT: f64 = 0.001;
const MOST_STEPS: usize = 128;

/// The t of the hit, or 0 for a miss. `field` gives the distance at a point, and the longest step from there.
///
/// Where a slightly different `HIT` or step limit would change the answer, so could rounding. That is NaN.
fn trace(
    field: impl Fn(Vector) -> (f64, f64),
    origin: Vector,
    direction: Vector,
    mut t: f64,
    end: f64,
) -> f64 {
    let (mut nearly, mut hit) = (None, None);
    for _ in 0..MOST_STEPS - 8 {
        if t >= end {
            return if nearly.is_none() { 0.0 } else { f64::NAN };
        }
        let (distance, longest) = field(along(origin, direction, t));
        nearly = nearly.or((distance < 1.25 * HIT).then_some(t));
        hit = hit.or((distance < HIT).then_some(t));
        if distance < 0.8 * HIT {
            return hit.filter(|_| nearly > Some(t - 0.003)).unwrap_or(f64::NAN);
        }
        t += distance.min(longest);
    }
    f64::NAN
}

/// The depths of `side` × `side` parallel rays, from above and `turn` turns round. All solids lie within the
/// sphere that fits the unit cube, so only that is searched.
fn render(inputs: &Inputs, field: impl Fn(Vector, Vector) -> (f64, f64) + Sync) -> Result<Vec<f64>, String> {
    let side = inputs.size("side")?;
    if side > 4096 {
        return Err("`side` may be at most 4096".into());
    }
    let (sin, cos) = libm::sincos(std::f64::consts::TAU * inputs.number("turn")?);
    let (right, up, direction) =
        ([cos, 0.0, -sin], [-0.6 * sin, 0.8, -0.6 * cos], [-0.8 * sin, -0.6, -0.8 * cos]);
    Ok(parallel::map(side * side, |pixel| {
        let [u, v] = [pixel % side, pixel / side].map(|k| (k as f64 + 0.5) / side as f64 - 0.5);
        let origin = along(along(along([0.5; 3], right, u), up, -v), direction, -1.0);
        let half = (0.24 - u * u - v * v).max(0.0).sqrt();
        trace(|p| field(p, direction), origin, direction, 1.0 - half, 1.0 + half)
    }))
}

fn shape(inputs: &Inputs) -> Result<Shape, String> {
    SHAPES.get(inputs.size("shape")? - 1).copied().ok_or("`shape` must be 1, 2 or 3".into())
}

fn cells(inputs: &Inputs) -> Result<Vec<Cell>, String> {
    match inputs.size("depth")? {
        depth @ ..=8 => Ok(octree::build(shape(inputs)?, depth)),
        _ => Err("`depth` may be at most 8".into()),
    }
}

fn probes(inputs: &Inputs) -> Result<&[Vector], String> {
    Ok(inputs.buffer("probes", &[inputs.size("count")?, 3])?.as_chunks().0)
}

fn trace_formula(inputs: &Inputs) -> Results {
    let shape = shape(inputs)?;
    Ok([("depths", render(inputs, |p, _| (shape(p), f64::MAX))?)].into())
}

/// Interpolation can overestimate the distance, so a step ends just past the cell's exit at the latest.
fn sample(cells: &[Cell], p: Vector, direction: Vector) -> (f64, f64) {
    let (index, local) = find(cells, p);
    let to_wall = |axis: usize| {
        // A ray that runs along a wall counts as going up, since the wall belongs to the cell above it.
        let gap = if direction[axis] > -1e-6 { 1.0 - local[axis] } else { local[axis] };
        gap / direction[axis].abs().max(1e-9)
    };
    let exit = cells[index].size() * to_wall(0).min(to_wall(1)).min(to_wall(2));
    (trilinear(&cells[index].corners, local), exit + 1e-4)
}

/// The `depths`, and for each of the `probes` its leaf and its interpolated distance.
fn trace_octree(inputs: &Inputs) -> Results {
    let cells = cells(inputs)?;
    let found = probes(inputs)?.iter().map(|&probe| find(&cells, probe));
    let (leaves, distances) =
        found.map(|(index, local)| (index as f64, trilinear(&cells[index].corners, local))).unzip();
    let depths = render(inputs, |p, direction| sample(&cells, p, direction))?;
    Ok([("depths", depths), ("leaves", leaves), ("distances", distances)].into())
}

/// Three estimates of the field's gradient: the trilinear cell's own, the blend of its corners' normals, and
/// the triquadratic cell's.
fn gradients(shape: Shape, cell: &Cell, local: Vector) -> [Vector; 3] {
    let (normals, lattice) = (cell.corner_normals(shape), cell.lattice(shape));
    [
        gradient(|at| trilinear(&cell.corners, at) / cell.size(), local),
        [0, 1, 2].map(|axis| trilinear(&normals.map(|normal| normal[axis]), local)),
        gradient(|at| triquadratic(&lattice, at) / cell.size(), local),
    ]
}

/// Those of `trace_octree`, and each probe's three unit normals. One that nearly cancels has no direction.
fn normals(inputs: &Inputs) -> Results {
    let (shape, cells) = (shape(inputs)?, cells(inputs)?);
    let unit = |v: Vector| v.map(|x| if length(v) > 0.1 { x / length(v) } else { f64::NAN });
    let found = probes(inputs)?.iter().map(|&probe| find(&cells, probe));
    let normals = found.flat_map(|(index, local)| gradients(shape, &cells[index], local).map(unit));
    let mut results = trace_octree(inputs)?;
    results.insert("normals", normals.flatten().collect());
    Ok(results)
}
