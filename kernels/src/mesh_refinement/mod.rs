//! Conforming refinement of a triangle mesh by its longest edges: mark, propagate, scan and emit.
//!
//! Coordinates are short binary fractions, so lengths and areas are exact in `f32` too, and a kernel makes the
//! same decisions as this code.

use std::collections::BTreeMap;

use crate::{Functions, Inputs, Random, Results, parallel};

pub const FUNCTIONS: Functions = &[
    ("mesh_refinement_flags", run_flags),
    ("mesh_refinement_rounds", run_rounds),
    ("mesh_refinement_start", start),
];

/// The map of the largest areas allowed has this many rows and columns.
const MAP: usize = 64;
/// Of the first mesh along each axis, and of rounds. Beyond these, coordinates could lose bits in `f32`.
const MAX_CELLS: usize = 1024;
const MAX_ROUNDS: usize = 8;

/// Side k is the number of the edge from corner k to the next, anticlockwise.
#[derive(Clone, Copy)]
struct Triangle {
    corners: [usize; 3],
    sides: [usize; 3],
}

struct Mesh {
    /// It covers a square of this side.
    cells: usize,
    vertices: Vec<[f64; 2]>,
    edges: usize,
    triangles: Vec<Triangle>,
}

/// The sum of all the values before each, and then the total.
fn scan(values: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut sums = vec![0];
    for (index, value) in values.enumerate() {
        sums.push(sums[index] + value);
    }
    sums
}

fn pieces(triangle: &Triangle, flags: &[bool]) -> usize {
    1 + triangle.sides.iter().filter(|&&edge| flags[edge]).count()
}

impl Mesh {
    fn points(&self, triangle: &Triangle) -> [[f64; 2]; 3] {
        triangle.corners.map(|corner| self.vertices[corner])
    }

    fn area(&self, triangle: &Triangle) -> f64 {
        let [a, b, c] = self.points(triangle);
        0.5 * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))
    }

    /// Against the limit at its centroid.
    fn is_too_large(&self, triangle: &Triangle, limits: &[f64]) -> bool {
        let [a, b, c] = self.points(triangle);
        let cell = |axis: usize| (16.0 * (a[axis] + b[axis] + c[axis])) as usize * MAP / (48 * self.cells);
        self.area(triangle) > limits[cell(1).min(MAP - 1) * MAP + cell(0).min(MAP - 1)]
    }

    /// 0, 1 or 2. Of equal sides, that with the lowest edge number.
    fn longest_side(&self, triangle: &Triangle) -> usize {
        let points = self.points(triangle);
        let rank = |side: usize| {
            let (from, to) = (points[side], points[(side + 1) % 3]);
            let (dx, dy) = (to[0] - from[0], to[1] - from[1]);
            (dx * dx + dy * dy, std::cmp::Reverse(triangle.sides[side]))
        };
        (1..3).fold(0, |best, side| if rank(side) > rank(best) { side } else { best })
    }

    /// Each triangle's longest side, and for each edge whether it is to be split.
    fn mark(&self, limits: &[f64]) -> (Vec<usize>, Vec<bool>) {
        let (longest, mut wanted): (Vec<usize>, Vec<bool>) = parallel::map(self.triangles.len(), |t| {
            (self.longest_side(&self.triangles[t]), self.is_too_large(&self.triangles[t], limits))
        })
        .into_iter()
        .unzip();
        let mut flags = vec![false; self.edges];
        while wanted.contains(&true) {
            for t in (0..wanted.len()).filter(|&t| wanted[t]) {
                flags[self.triangles[t].sides[longest[t]]] = true;
            }
            // A triangle with any flagged side must have its longest flagged too.
            wanted = parallel::map(wanted.len(), |t| {
                pieces(&self.triangles[t], &flags) > 1 && !flags[self.triangles[t].sides[longest[t]]]
            });
        }
        (longest, flags)
    }

    /// Splits every flagged edge at its midpoint. All that is new gets its number from a scan.
    fn emit(&self, longest: &[usize], flags: &[bool]) -> Mesh {
        let ranks = scan(flags.iter().map(|&flag| usize::from(flag)));
        let firsts = scan(self.triangles.iter().map(|triangle| pieces(triangle, flags)));
        let splits = ranks[self.edges];

        // Cuts from the middle of side 0 to the opposite corner. Each child's side 0 is one of the old sides.
        let bisect = |Triangle { corners: [a, b, c], sides: [ab, bc, ca] }, cut: usize| {
            let (m, new_half) = (self.vertices.len() + ranks[ab], self.edges + ranks[ab]);
            // Both neighbours agree: the half at the lower vertex number keeps the edge's number.
            let (am, mb) = if a < b { (ab, new_half) } else { (new_half, ab) };
            [
                Triangle { corners: [c, a, m], sides: [ca, am, cut] },
                Triangle { corners: [b, c, m], sides: [bc, cut, mb] },
            ]
        };
        let children = |t: usize, into: &mut Vec<Triangle>| {
            let mut parent = self.triangles[t];
            if pieces(&parent, flags) == 1 {
                return into.push(parent);
            }
            parent.corners.rotate_left(longest[t]);
            parent.sides.rotate_left(longest[t]);
            // Each extra triangle before this one has brought one inner edge.
            let mut cut = self.edges + splits + firsts[t] - t;
            for child in bisect(parent, cut) {
                if flags[child.sides[0]] {
                    cut += 1;
                    into.extend(bisect(child, cut));
                } else {
                    into.push(child);
                }
            }
        };
        const RUN: usize = 4096;
        let count = self.triangles.len();
        let runs = parallel::map(count.div_ceil(RUN), |run| {
            let mut triangles = Vec::new();
            (run * RUN..count.min((run + 1) * RUN)).for_each(|t| children(t, &mut triangles));
            triangles
        });

        let mut vertices = [self.vertices.clone(), vec![[0.0; 2]; splits]].concat();
        for triangle in &self.triangles {
            for side in (0..3).filter(|&side| flags[triangle.sides[side]]) {
                let (from, to) =
                    (vertices[triangle.corners[side]], vertices[triangle.corners[(side + 1) % 3]]);
                vertices[self.vertices.len() + ranks[triangle.sides[side]]] =
                    [0.5 * (from[0] + to[0]), 0.5 * (from[1] + to[1])];
            }
        }
        let edges = self.edges + splits + firsts[count] - count;
        Mesh { cells: self.cells, vertices, edges, triangles: runs.concat() }
    }

    /// Stops early if a round would give more triangles than `capacity`.
    fn refined(mut self, limits: &[f64], rounds: usize, capacity: usize) -> Mesh {
        for _ in 0..rounds {
            let (longest, flags) = self.mark(limits);
            let finer = self.emit(&longest, &flags);
            if finer.triangles.len() > capacity {
                break;
            }
            self = finer;
        }
        self
    }

    /// Two triangles to each unit square. `shift` moves an inner vertex of the given row.
    fn grid(cells: usize, mut shift: impl FnMut(usize) -> [f64; 2]) -> Mesh {
        let side = cells + 1;
        let vertex = |index: usize| {
            let (x, y) = (index % side, index / side);
            let [dx, dy] = if x % cells == 0 || y % cells == 0 { [0.0; 2] } else { shift(y) };
            [x as f64 + dx, y as f64 + dy]
        };
        let vertices = (0..side * side).map(vertex).collect();
        let (mut numbers, mut triangles) = (BTreeMap::new(), Vec::new());
        for low in (0..cells * cells).map(|cell| cell / cells * side + cell % cells) {
            for corners in [[low, low + 1, low + side + 1], [low, low + side + 1, low + side]] {
                let sides = [0, 1, 2].map(|k| {
                    let (from, to, next) = (corners[k], corners[(k + 1) % 3], numbers.len());
                    *numbers.entry((from.min(to), from.max(to))).or_insert(next)
                });
                triangles.push(Triangle { corners, sides });
            }
        }
        Mesh { cells, vertices, edges: numbers.len(), triangles }
    }
}

// What follows connects the method to the exercises' buffers, which have room for `capacity` triangles.

fn padded(values: impl IntoIterator<Item = f64>, length: usize) -> Vec<f64> {
    values.into_iter().chain(std::iter::repeat(0.0)).take(length).collect()
}

fn store(mesh: &Mesh, capacity: usize) -> BTreeMap<&'static str, Vec<f64>> {
    let table = |field: fn(&Triangle) -> [usize; 3]| {
        padded(mesh.triangles.iter().flat_map(field).map(|number| number as f64), 3 * capacity)
    };
    let counts = [mesh.vertices.len(), mesh.edges, mesh.triangles.len()];
    [
        ("vertices", padded(mesh.vertices.concat(), 2 * (capacity + 2))),
        ("corners", table(|triangle| triangle.corners)),
        ("sides", table(|triangle| triangle.sides)),
        ("counts", counts.map(|count| count as f64).into()),
    ]
    .into()
}

fn load(inputs: &Inputs) -> Result<Mesh, String> {
    let (capacity, counts) = (inputs.size("capacity")?, inputs.buffer("counts", &[3])?);
    let [vertices, edges, count] = [0, 1, 2].map(|index| counts[index] as usize);
    let table = |name, end: usize| {
        let rows = inputs.buffer(name, &[capacity, 3])?.as_chunks::<3>().0.get(..count);
        let rows = rows.filter(|rows| rows.as_flattened().iter().all(|&number| (number as usize) < end));
        let rows = rows.ok_or(format!("`{name}` does not fit `counts`"))?;
        Ok::<_, String>(rows.iter().map(|row| row.map(|number| number as usize)))
    };
    let places = inputs.buffer("vertices", &[capacity + 2, 2])?.as_chunks().0.get(..vertices);
    let places = places.filter(|_| edges <= 2 * capacity + 1).ok_or("`counts` exceeds the `capacity`")?;
    let rows = table("corners", vertices)?.zip(table("sides", edges)?);
    let triangles = rows.map(|(corners, sides)| Triangle { corners, sides }).collect();
    Ok(Mesh { cells: inputs.size("cells")?, vertices: places.to_vec(), edges, triangles })
}

fn rounds(inputs: &Inputs, name: &str) -> Result<usize, String> {
    match inputs.number(name)? {
        rounds if (0.0..=MAX_ROUNDS as f64).contains(&rounds) => Ok(rounds as usize),
        _ => Err(format!("`{name}` can be from 0 to {MAX_ROUNDS}")),
    }
}

/// Gives the `longest` sides, the edges' `flags`, and the `pieces` into which each triangle will fall.
fn run_flags(inputs: &Inputs) -> Results {
    let (mesh, capacity) = (load(inputs)?, inputs.size("capacity")?);
    let (longest, flags) = mesh.mark(inputs.buffer("limits", &[MAP, MAP])?);
    Ok([
        ("longest", padded(longest.iter().map(|&side| side as f64), capacity)),
        ("pieces", padded(mesh.triangles.iter().map(|triangle| pieces(triangle, &flags) as f64), capacity)),
        ("flags", padded(flags.into_iter().map(f64::from), 2 * capacity + 1)),
    ]
    .into())
}

/// Refines `vertices`, `corners` and `sides` in place, `rounds` times. `new_corners` is the same as `corners`.
fn run_rounds(inputs: &Inputs) -> Results {
    let (limits, capacity) = (inputs.buffer("limits", &[MAP, MAP])?, inputs.size("capacity")?);
    let mut results = store(&load(inputs)?.refined(limits, rounds(inputs, "rounds")?, capacity), capacity);
    results.insert("new_corners", results["corners"].clone());
    Ok(results)
}

/// The spin of the stable fluids lesson's flow after `steps` steps, from −1 to 1. It is cut off at 2.5 times its
/// root mean square, or the jets would dwarf the eddies.
fn vorticity(steps: usize) -> Result<Vec<f64>, String> {
    let settings = [("n", MAP as f64), ("steps", steps as f64), ("sweeps", 10.0), ("dt", 0.1)];
    let settings = settings.into_iter().chain([("viscosity", 0.0), ("noise", 0.0)]);
    let mut fluid = Inputs::default();
    fluid.parameters.extend(settings.map(|(name, value)| (name.into(), value)));
    let first = crate::call("stable_fluids_start", &fluid)?;
    fluid.buffers.extend(first.into_iter().map(|(name, values)| (name.into(), values)));
    let flow = crate::call("stable_fluids_red_black", &fluid)?;
    let (u, v) = (&flow["u"], &flow["v"]);
    let (west, south) =
        (|i: usize| i - i % MAP + (i + MAP - 1) % MAP, |i: usize| (i + MAP * MAP - MAP) % (MAP * MAP));
    let spin: Vec<f64> = (0..MAP * MAP).map(|i| v[i] - v[west(i)] - u[i] + u[south(i)]).collect();
    let strong = 2.5 * (spin.iter().map(|spin| spin * spin).sum::<f64>() / spin.len() as f64).sqrt();
    Ok(spin.iter().map(|spin| (spin / strong).clamp(-1.0, 1.0)).collect())
}

/// Gives the `vorticity` after `flow_steps`, the `limits` on area that fall from `coarsest` by `depth` halvings
/// where it is strongest and by up to `speckle` more at random, and a grid that has had `earlier` rounds. Its
/// inner vertices move by up to `jitter` sixteenths; or, where `stagger` is 1, those of odd rows move by a
/// half, which makes ties.
fn start(inputs: &Inputs) -> Results {
    let (cells, capacity, steps) =
        (inputs.size("cells")?, inputs.size("capacity")?, inputs.size("flow_steps")?);
    let (jitter, stagger) = (inputs.number("jitter")?, inputs.number("stagger")?);
    if cells > MAX_CELLS || 2 * cells * cells > capacity || !(0.0..=3.0).contains(&jitter) || steps > 1000 {
        return Err(format!(
            "the limits are {MAX_CELLS} `cells`, within `capacity`, a `jitter` of 3, and 1000 `flow_steps`"
        ));
    }
    let (vorticity, coarsest, depth) =
        (vorticity(steps)?, inputs.number("coarsest")?, inputs.number("depth")?);
    let (speckle, mut random) = (inputs.number("speckle")?, Random::new(inputs.seed));
    let limit =
        |spin: &f64| coarsest * libm::exp2(-depth * spin.abs() - speckle * libm::pow(random.uniform(), 4.0));
    let limits: Vec<f64> = vorticity.iter().map(limit).collect();
    let mut nudge = || (jitter * (2.0 * random.uniform() - 1.0)).round() / 16.0;
    let shift = |row: usize| if stagger == 1.0 { [0.5 * (row % 2) as f64, 0.0] } else { [nudge(), nudge()] };
    let mesh = Mesh::grid(cells, shift).refined(&limits, rounds(inputs, "earlier")?, capacity);
    let mut results = store(&mesh, capacity);
    results.extend([("vorticity", vorticity), ("limits", limits)]);
    Ok(results)
}

#[cfg(test)]
mod tests;
