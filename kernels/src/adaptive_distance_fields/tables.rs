//! The exercises' inputs: the octree and its hashes as flat tables, and points at which to probe them.

use super::hash::{Hash, Place};
use super::{cells, shape};
use crate::{Inputs, Random, Results};

/// Ten bits for each axis.
fn pack([x, y, z]: Place) -> f64 {
    (x | y << 10 | z << 20) as f64
}

/// Tables of cells have room for `capacity` of them, and those of the hashes for twice as many entries.
pub fn generate(inputs: &Inputs) -> Results {
    let (shape, cells, capacity) = (shape(inputs)?, cells(inputs)?, inputs.size("capacity")?);
    let (mut levels, mut offsets, mut slots) = (Vec::new(), Vec::new(), Vec::new());
    for level in 0..=inputs.size("depth")? {
        let first = cells.partition_point(|cell| cell.level < level);
        let own = cells[first..].iter().take_while(|cell| cell.level == level);
        let places: Vec<Place> = own.map(|cell| cell.place).collect();
        let hash = Hash::new(&places);
        levels.extend([hash.m, hash.r, slots.len() / 2, offsets.len()].map(|value| value as f64));
        offsets.extend(hash.offsets.into_iter().map(pack));
        let entry = |slot: Option<usize>| slot.map_or([-1.0; 2], |k| [pack(places[k]), (first + k) as f64]);
        slots.extend(hash.slots.into_iter().flat_map(entry));
    }

    // Most cells are small and near the surface, so most probes are too.
    let mut random = Random::new(inputs.seed);
    let probe = |_| {
        let cell = &cells[(random.uniform() * cells.len() as f64) as usize];
        cell.point([(); 3].map(|()| 0.01 + 0.98 * random.uniform()))
    };
    let probes = (0..inputs.size("count")?).flat_map(probe).collect();

    let padded = |mut values: Vec<f64>, each: usize| {
        if values.len() > each * capacity || capacity > 1 << 20 {
            return Err(format!(
                "`capacity` must be at most 1,048,576, and have room for {} cells",
                cells.len()
            ));
        }
        values.resize(each * capacity, 0.0);
        Ok(values)
    };
    Ok([
        ("children", padded(cells.iter().map(|cell| cell.children as f64).collect(), 1)?),
        ("corners", padded(cells.iter().flat_map(|cell| cell.corners).collect(), 8)?),
        (
            "corner_normals",
            padded(cells.iter().flat_map(|cell| cell.corner_normals(shape)).flatten().collect(), 24)?,
        ),
        ("lattices", padded(cells.iter().flat_map(|cell| cell.lattice(shape)).collect(), 27)?),
        ("levels", levels),
        ("offsets", padded(offsets, 2)?),
        ("slots", padded(slots, 4)?),
        ("probes", probes),
    ]
    .into())
}
