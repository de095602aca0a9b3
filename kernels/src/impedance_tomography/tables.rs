//! The exercises' inputs: the mesh and its matrix as flat tables, a body, and its measurements.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::annealing::{self, Draw, Schedule};
use super::mesh::{ELECTRODES, Mesh};
use super::solver::Matrix;
use crate::{Inputs, Random, Results};

const SLICE: usize = 32;
/// No row has more entries off the diagonal, so tables of entries have this many places for each row.
const LONGEST_ROW: usize = 6;

fn numbers<'a>(whole: impl IntoIterator<Item = &'a usize>) -> Vec<f64> {
    whole.into_iter().map(|&value| value as f64).collect()
}

fn padded(mut values: Vec<f64>, length: usize) -> Vec<f64> {
    values.resize(length, 0.0);
    values
}

/// An inclusion of conductivity `contrast`, halfway to the rim, at `turn` turns from the x axis.
fn body(mesh: &Mesh, contrast: f64, turn: f64) -> Result<Vec<f64>, String> {
    if !(0.1..=10.0).contains(&contrast) {
        return Err("`contrast` must be from 0.1 to 10".into());
    }
    let centre = [0.5 * libm::cos(TAU * turn), 0.5 * libm::sin(TAU * turn)];
    Ok(mesh.inclusion(centre, 0.32, f64::from(contrast as f32)))
}

fn tables(mesh: &Mesh, sigma: Vec<f64>) -> BTreeMap<&'static str, Vec<f64>> {
    let matrix = Matrix::assemble(mesh, &sigma);
    let entries = LONGEST_ROW * mesh.places.len();
    // A slice is as wide as its longest row.
    let mut slice_starts = vec![0];
    for rows in mesh.links.chunks(SLICE) {
        slice_starts.push(
            slice_starts[slice_starts.len() - 1] + SLICE * rows.iter().map(Vec::len).fold(0, usize::max),
        );
    }
    let sides = mesh
        .links
        .iter()
        .flatten()
        .flat_map(|link| [0, 1].map(|k| link.sides.get(k).map_or(-1.0, |&side| side as f64)));
    [
        ("places", mesh.places.concat()),
        ("triangles", numbers(mesh.triangles.as_flattened())),
        ("couplings", mesh.couplings.clone()),
        ("neighbours", numbers(&mesh.neighbours)),
        ("electrodes", numbers(&mesh.electrodes)),
        ("colour_starts", numbers(&mesh.colour_starts)),
        ("slice_starts", numbers(&slice_starts)),
        ("row_starts", numbers(&matrix.row_starts)),
        ("row_columns", padded(numbers(&matrix.columns), entries)),
        ("row_values", padded(matrix.values, entries)),
        ("sides", padded(sides.collect(), 2 * entries)),
        ("diagonal", matrix.diagonal),
        ("true_sigma", sigma),
    ]
    .into()
}

/// The tables for `rings` rings, with an inclusion in a random direction.
pub fn system(inputs: &Inputs) -> Results {
    let mesh = Mesh::new(inputs.size("rings")?)?;
    let sigma = body(&mesh, inputs.number("contrast")?, Random::new(inputs.seed).uniform())?;
    Ok(tables(&mesh, sigma))
}

/// The tables, the voltages `measured` with an inclusion at `turn`, and the annealing's `picks` and `draws`.
pub fn survey(inputs: &Inputs) -> Results {
    let schedule = Schedule::of(inputs)?;
    let mesh = Mesh::new(schedule.rings)?;
    let count = schedule.rounds * schedule.sweeps * mesh.triangles.len();
    if count > 1 << 24 {
        return Err("annealing may make at most 16,777,216 proposals".into());
    }
    let sigma = body(&mesh, inputs.number("contrast")?, inputs.number("turn")?)?;
    let as_f32 = |value: f64| f64::from(value as f32);
    let zeros = vec![vec![0.0; mesh.places.len()]; ELECTRODES];
    let potentials = annealing::solve_all(&mesh, &sigma, &zeros, 10 * schedule.rings);
    let measured: Vec<f64> = annealing::voltages(&mesh, &potentials).into_iter().map(as_f32).collect();

    let mut random = Random::new(inputs.seed);
    let mut draw = |_| Draw {
        pick: (random.step() >> 9) as usize,
        change: 2.0 * random.uniform() - 1.0,
        chance: random.uniform(),
    };
    let mut draws: Vec<Draw> = (0..count).map(&mut draw).collect();
    // One decision that rounding flips would change all that follows. So rehearse, and settle close calls.
    annealing::anneal(&mesh, &measured, &schedule, &mut draws, |draw, rise| {
        if (libm::log(draw.chance) + rise).abs() < 0.05 {
            draw.chance = as_f32(0.9 * draw.chance);
        }
    });

    let mut tables = tables(&mesh, sigma);
    tables.insert("measured", measured);
    tables.insert("picks", numbers(draws.iter().map(|draw| &draw.pick)));
    tables.insert("draws", draws.iter().flat_map(|draw| [draw.change, draw.chance]).collect());
    Ok(tables)
}
