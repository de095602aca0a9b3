//! Grids of `side`³ cells over the unit cube. Cell (x, y, z) has the number (z·side + y)·side + x.

use super::geometry::{Bounds, Triangle};
use super::padded;
use super::scene::Scene;
use crate::{Inputs, Results};

/// A cell and a triangle whose box overlaps it.
type Entry = (usize, usize);

fn side(inputs: &Inputs) -> Result<usize, String> {
    Some(inputs.size("side")?).filter(|&side| side <= 400).ok_or("a grid's `side` is at most 400".into())
}

/// Sorted by cell.
fn entries(triangles: &[Triangle], side: usize) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (index, bounds) in triangles.iter().map(Bounds::around).enumerate() {
        let cell = |place: f64| ((place * side as f64) as usize).min(side - 1);
        let along = |axis: usize| cell(bounds.low[axis])..=cell(bounds.high[axis]);
        for z in along(2) {
            for y in along(1) {
                entries.extend(along(0).map(|x| ((z * side + y) * side + x, index)));
            }
        }
    }
    entries.sort_unstable();
    entries
}

fn lists(entries: &[Entry], triangles: usize, side: usize) -> Result<Vec<f64>, String> {
    padded(entries.iter().map(|entry| entry.1 as f64), 4 * triangles + 40 * side * side)
}

/// Every cell has a stretch of `lists`, from its `starts` up to the next cell's.
pub fn with_grid(inputs: &Inputs) -> Results {
    let (scene, side) = (Scene::new(inputs)?, side(inputs)?);
    let entries = entries(&scene.triangles, side);
    let starts =
        (0..=side.pow(3)).map(|cell| entries.partition_point(|entry| entry.0 < cell) as f64).collect();
    let lists = lists(&entries, scene.triangles.len(), side)?;
    scene.with([("starts", starts), ("lists", lists)])
}

/// Only occupied cells have a list, and a box around what they hold. For each 32 cells, `words` has a bit for each
/// that is occupied, and then the number of occupied cells before them.
pub fn with_sparse_grid(inputs: &Inputs) -> Results {
    let (scene, side) = (Scene::new(inputs)?, side(inputs)?);
    let entries = entries(&scene.triangles, side);
    let (mut bits, mut starts, mut boxes) = (vec![0_u32; side.pow(3).div_ceil(32)], vec![0.0], Vec::new());
    for list in entries.chunk_by(|a, b| a.0 == b.0) {
        let cell = list[0].0;
        bits[cell / 32] |= 1 << (cell % 32);
        starts.push(starts[starts.len() - 1] + list.len() as f64);
        let mut bounds =
            list.iter().map(|it| Bounds::around(&scene.triangles[it.1])).fold(Bounds::EMPTY, Bounds::union);
        for (axis, place) in [cell % side, cell / side % side, cell / side / side].into_iter().enumerate() {
            bounds.low[axis] = bounds.low[axis].max(place as f64 / side as f64 - Bounds::MARGIN);
            bounds.high[axis] = bounds.high[axis].min((place + 1) as f64 / side as f64 + Bounds::MARGIN);
        }
        boxes.extend(bounds.numbers());
    }
    let (mut words, mut before) = (Vec::new(), 0);
    for word in bits {
        words.extend([f64::from(word), f64::from(before)]);
        before += word.count_ones();
    }
    let (room, lists) = (6 * side * side, lists(&entries, scene.triangles.len(), side)?);
    let (starts, boxes) = (padded(starts, room + 1)?, padded(boxes, 6 * room)?);
    scene.with([("words", words), ("boxes", boxes), ("starts", starts), ("lists", lists)])
}

#[cfg(test)]
mod tests {
    use super::super::tests::{first_hits, inputs};
    use super::*;

    #[test]
    fn the_cell_of_every_hit_lists_its_triangle_in_both_grids() {
        let inputs = inputs(3.0);
        let (dense, sparse) = (with_grid(&inputs).unwrap(), with_sparse_grid(&inputs).unwrap());
        for (triangle, _, point) in first_hits(&Scene::new(&inputs).unwrap()).into_iter().flatten() {
            let cell = point.iter().rev().fold(0, |cell, place| cell * 8 + (place * 8.0) as usize);
            let (bits, before) = (sparse["words"][cell / 32 * 2] as u32, sparse["words"][cell / 32 * 2 + 1]);
            assert_eq!(bits >> (cell % 32) & 1, 1);
            let slot = before as usize + (bits & ((1 << (cell % 32)) - 1)).count_ones() as usize;
            for (grid, at) in [(&dense, cell), (&sparse, slot)] {
                let list = &grid["lists"][grid["starts"][at] as usize..grid["starts"][at + 1] as usize];
                assert!(list.contains(&(triangle as f64)));
            }
            let faces = &sparse["boxes"][6 * slot..];
            assert!((0..3).all(|axis| (faces[axis]..faces[axis + 3]).contains(&point[axis])));
        }
    }
}
