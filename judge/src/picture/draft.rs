//! A picture whose arrays are still whole, and how it becomes one that a page can draw quickly.

use warpschool_api::{Bounds, Packed, Picture, PictureKind, PictureScale};

use super::array::Array;

/// The most that one picture shows. `docs/pictures.md` lists them.
const MOST_CELLS: usize = 262_144;
const MOST_SERIES: usize = 64;
const MOST_LINE_POINTS: usize = 4096;
const MOST_SERIES_POINTS: usize = 32_768;
const MOST_BARS: usize = 1024;
const MOST_MARKS: usize = 16_384;
const MOST_NODES: usize = 256;

#[derive(Debug, Clone)]
pub(super) struct Draft {
    /// All but the arrays, and what follows from them.
    pub style: Picture,
    pub range: Option<[f64; 2]>,
    pub values: Array,
    pub x: Option<Array>,
    pub beside: Vec<Array>,
    pub band: Option<Array>,
    pub colour: Option<Array>,
    pub behind: Option<Array>,
    pub cells: Option<Array>,
    /// Where it is sampled, the largest element stands for its neighbours.
    pub is_difference: bool,
}

impl Draft {
    pub fn new(style: Picture, values: Array) -> Self {
        let (x, beside, band, colour, behind, cells) = Default::default();
        Self { style, range: None, values, x, beside, band, colour, behind, cells, is_difference: false }
    }

    /// `values` first, then those `beside` it.
    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        let others = [&self.x, &self.band, &self.colour, &self.behind, &self.cells];
        self.series().chain(others.into_iter().flatten())
    }

    fn series(&self) -> impl Iterator<Item = &Array> {
        std::iter::once(&self.values).chain(&self.beside)
    }

    /// `room` is about the most elements that the picture may hold.
    pub fn finish(mut self, room: usize) -> Picture {
        let mut picture = Picture { bounds: self.bounds(), ..self.style.clone() };
        self.arrays().for_each(|array| array.count_flaws(&mut picture.flaws));
        let room = room.max(1);
        let mut is_sampled = false;
        match picture.kind {
            PictureKind::Histogram => self.values.shape = vec![self.values.len()],
            PictureKind::Mesh => is_sampled = self.thin_mesh(MOST_MARKS.min(room.div_ceil(12))),
            _ => {}
        }
        let series: usize = self.series().map(|array| array.len() / array.width()).sum();
        let room = room.div_ceil(self.arrays().count());
        let mut pack = |array: &Array, is_field: bool| -> Packed {
            let steps = self.steps(array, is_field, series.min(MOST_SERIES), room);
            is_sampled |= steps.iter().any(|&step| step > 1);
            array.pack(steps, self.is_difference && picture.kind != PictureKind::Histogram)
        };
        let is_field =
            matches!(picture.kind, PictureKind::Image | PictureKind::HeatMap | PictureKind::Volume);
        picture.values = pack(&self.values, is_field);
        picture.behind = self.behind.as_ref().map(|array| pack(array, true));
        picture.beside = self.beside.iter().map(|array| pack(array, false)).collect();
        [picture.x, picture.band, picture.colour, picture.cells] =
            [&self.x, &self.band, &self.colour, &self.cells]
                .map(|array| array.as_ref().map(|array| pack(array, false)));
        if is_sampled {
            picture.notes.push("Too large to draw whole, so this is an even sample.".into());
        }
        picture
    }

    /// Arrays that go point by point with each other get the same step.
    fn steps(&self, array: &Array, is_field: bool, series: usize, room: usize) -> Vec<usize> {
        let mut steps = vec![1; array.shape.len()];
        let kind = self.style.kind;
        let mut limit = |axis: usize, most: usize| steps[axis] = array.shape[axis].div_ceil(most.max(1));
        match kind {
            _ if is_field => {
                let axes = if kind == PictureKind::Volume { 3 } else { 2 };
                let channels: usize = array.shape[axes..].iter().product();
                fit(&array.shape[..axes], MOST_CELLS.min(room.div_ceil(channels)), &mut steps);
            }
            PictureKind::Line | PictureKind::Bars => {
                let most = if kind == PictureKind::Bars { MOST_BARS } else { MOST_LINE_POINTS };
                limit(0, MOST_SERIES);
                limit(array.shape.len() - 1, most.min(room.min(MOST_SERIES_POINTS) / series));
            }
            PictureKind::Histogram => limit(0, MOST_CELLS.min(room)),
            PictureKind::Scatter => limit(0, MOST_MARKS.min(room / 2)),
            PictureKind::Graph => {
                (0..array.shape.len()).for_each(|axis| limit(axis, MOST_NODES.min(room.isqrt())))
            }
            _ => {}
        }
        steps
    }

    /// Keeps every so many triangles, each with vertices of its own. Says whether any are left out.
    fn thin_mesh(&mut self, most: usize) -> bool {
        let Some(cells) = self.cells.take() else { return false };
        let (triangles, vertices) = (cells.len() / 3, self.values.len() / 2);
        if triangles <= most && vertices <= 3 * most {
            self.cells = Some(cells);
            return false;
        }

        let vertex = |index: f64| if index >= 0.0 { (index as usize).min(vertices) } else { vertices };
        let all: Vec<usize> = cells.values().map(vertex).collect();
        let (kept, is_sample) = kept_triangles(&all, most);
        let corners = || kept.iter().flat_map(|triangle| &all[3 * triangle..][..3]).copied();
        let coordinates = corners().flat_map(|vertex| [2 * vertex, 2 * vertex + 1]);
        self.values = self.values.gathered(vec![3 * kept.len(), 2], coordinates);
        self.colour = self.colour.take().map(|colour| match colour.len() == vertices {
            true => colour.gathered(vec![3 * kept.len()], corners()),
            false => colour.gathered(vec![kept.len()], kept.iter().copied()),
        });
        self.cells = Some(Array::counting(&cells.name, vec![kept.len(), 3]));
        is_sample
    }

    fn bounds(&self) -> Bounds {
        let Picture { kind, extent, scale, log_x, .. } = self.style;
        let is_log = scale == PictureScale::Log;
        let across = extent.map(|[left, right, ..]| [left, right]);
        let up = extent.map(|[.., bottom, top]| [bottom, top]);
        let ranged = |array: &Array| self.range.or_else(|| span(array.values(), is_log));
        let mut bounds = Bounds { colour: self.colour.as_ref().and_then(ranged), ..Bounds::default() };
        match kind {
            PictureKind::Image if scale == PictureScale::Linear => {
                bounds.field = self.range.or(Some([0.0, 1.0]))
            }
            PictureKind::Image | PictureKind::HeatMap | PictureKind::Volume => {
                bounds.field = ranged(&self.values)
            }
            PictureKind::Line | PictureKind::Bars => {
                let half: Vec<f64> = self.band.iter().flat_map(Array::values).collect();
                let band = self.values.values().zip(half.iter().cycle());
                let edges = band.flat_map(|(value, half)| [value - half, value + half]);
                let heights = self.series().flat_map(Array::values).chain(edges);
                bounds.horizontal = across.or_else(|| span(self.x.as_ref()?.values(), log_x));
                bounds.vertical = self.range.or(up).or_else(|| span(heights, is_log));
            }
            PictureKind::Histogram => {
                bounds.horizontal = self.range.or(across).or_else(|| span(self.values.values(), log_x));
            }
            PictureKind::Scatter | PictureKind::Mesh => {
                let coordinates = |axis: usize| {
                    let (first, skip, step) = match &self.x {
                        Some(x) => ([x, &self.values][axis], 0, 1),
                        None => (&self.values, axis, 2),
                    };
                    let others = self.beside.iter().flat_map(move |set| set.values().skip(axis).step_by(2));
                    first.values().skip(skip).step_by(step).chain(others)
                };
                // `range` and `scale` are for the heat map, or else the colours, or else the vertical axis.
                let is_plain = self.colour.is_none() && self.behind.is_none();
                bounds.horizontal = across.or_else(|| span(coordinates(0), log_x));
                let given = self.range.filter(|_| is_plain).or(up);
                bounds.vertical = given.or_else(|| span(coordinates(1), is_log && is_plain));
                if let Some(behind) = &self.behind {
                    bounds.field = ranged(behind);
                    bounds.colour = self.colour.as_ref().and_then(|colour| span(colour.values(), false));
                }
            }
            PictureKind::Graph => {}
        }
        bounds
    }
}

/// The least and the greatest of the values that a scale has a place for.
pub(super) fn span(values: impl Iterator<Item = f64>, is_log: bool) -> Option<[f64; 2]> {
    let placed = values.filter(|&value| value.is_finite() && (!is_log || value > 0.0));
    placed.map(|value| [value; 2]).reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
}

/// Thins the longest axis until there are at most so many cells.
fn fit(shape: &[usize], most: usize, steps: &mut [usize]) {
    loop {
        let lengths = shape.iter().zip(&*steps).map(|(length, &step)| length.div_ceil(step));
        match lengths.clone().enumerate().max_by_key(|&(_, length)| length) {
            Some((longest, _)) if lengths.product::<usize>() > most => steps[longest] += 1,
            _ => return,
        }
    }
}

/// At most so many, and whether that leaves any out. The zeros that fill a buffer's spare room are no triangles.
fn kept_triangles(corners: &[usize], most: usize) -> (Vec<usize>, bool) {
    let triangles = corners.as_chunks::<3>().0.iter().enumerate();
    let used: Vec<_> = triangles.filter(|&(index, it)| index == 0 || *it != [0; 3]).map(|it| it.0).collect();
    let step = used.len().div_ceil(most).max(1);
    (used.into_iter().step_by(step).collect(), step > 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spare_room_does_not_make_a_mesh_a_sample() {
        let corners = [[0, 1, 2], [1, 2, 3], [2, 3, 4], [0; 3], [0; 3], [0; 3]].concat();
        assert_eq!(kept_triangles(&corners, 3), (vec![0, 1, 2], false));
        assert_eq!(kept_triangles(&corners, 2), (vec![0, 2], true));
    }
}
