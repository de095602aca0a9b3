//! The picture of how a student's results differ from the reference's.

use warpschool_api::{Picture, PictureKind, PictureScale};

use super::array::Array;
use super::draft::{Draft, span};

/// `is_result` picks arrays by their place in [`Draft::arrays`].
pub(super) fn difference(actual: &Draft, expected: &Draft, is_result: &[bool]) -> Option<Draft> {
    let pairs = actual.arrays().zip(expected.arrays()).enumerate().filter(|&(place, _)| is_result[place]);
    let mut differences: Vec<(usize, Array)> =
        pairs.map(|(place, (actual, expected))| (place, actual.minus(expected))).collect();
    let Picture { kind, title, label, axes, extent, log_x, series, .. } = actual.style.clone();
    let mut style = Picture { kind, title, label, scale: PictureScale::Diverging, ..Picture::default() };

    let mut draft = if matches!(kind, PictureKind::Line | PictureKind::Bars) {
        // The series that are no results drop out, and so must their names.
        let mut names = series.into_iter();
        let rows = |array: &Array| array.len() / array.width();
        let named: Vec<Vec<_>> =
            actual.arrays().map(|array| names.by_ref().take(rows(array)).collect()).collect();
        style.series = differences.iter().flat_map(|&(place, _)| named[place].clone()).collect();
        let mut arrays = differences.into_iter().map(|(_, array)| array);
        let values = arrays.next()?;
        // An extent would fix the vertical axis too.
        let has_places = actual.x.is_some() || extent.is_none();
        let style = Picture {
            axes: [axes[0].clone().filter(|_| has_places), axes[1].clone()],
            log_x: log_x && has_places,
            ..style
        };
        Draft { x: actual.x.clone(), beside: arrays.collect(), ..Draft::new(style, values) }
    } else {
        differences.reverse();
        let by_weight =
            |a: &(_, Array), b: &(_, Array)| a.1.greatest_weight().total_cmp(&b.1.greatest_weight());
        let (place, worst) = differences.into_iter().max_by(by_weight)?;
        let is_behind = actual.behind.is_some() && place + 1 == is_result.len();
        let field = |kind| Picture { kind, axes, extent, ..style.clone() };
        match (kind, &worst.shape[..]) {
            (PictureKind::Histogram, _) => Draft::new(style, worst),
            (PictureKind::Image, [_, _, _]) => {
                Draft::new(field(PictureKind::HeatMap), worst.weightiest_component())
            }
            (PictureKind::Volume, _) => Draft::new(field(kind), worst),
            (PictureKind::Image | PictureKind::HeatMap | PictureKind::Graph, [_, _]) => {
                Draft::new(field(PictureKind::HeatMap), worst)
            }
            _ if is_behind => Draft::new(field(PictureKind::HeatMap), worst),
            (_, shape) => {
                let series = if matches!(shape, [_, 2]) { vec!["x".into(), "y".into()] } else { Vec::new() };
                let axes = ["Index".into(), worst.name.clone()].map(Some);
                let values = if shape.len() > 1 { worst.transposed() } else { worst };
                Draft::new(Picture { kind: PictureKind::Line, axes, series, label: None, ..style }, values)
            }
        }
    };
    let sizes = std::iter::once(&draft.values).chain(&draft.beside).flat_map(Array::values).map(f64::abs);
    let note = match span(sizes, false) {
        Some([_, 0.0]) => Some("No number differs.".into()),
        Some([_, largest]) => Some(format!("The largest is {largest:.2e}.")),
        None => None,
    };
    draft.style.notes.extend(note);
    Some(Draft { is_difference: true, ..draft })
}
