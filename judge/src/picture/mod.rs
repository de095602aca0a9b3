//! Turns buffers into the pictures that an exercise declares. `docs/pictures.md` describes them.

mod application;
mod array;
mod difference;
mod draft;

use std::borrow::Cow;
use std::collections::BTreeSet;

use warpschool_api::{CasePictures, Comparison, Picture};

use self::array::Array;
use self::draft::Draft;
use crate::exercise::Spanned;
use crate::exercise::display;
use crate::exercise::evaluate::Evaluator;
use crate::exercise::format::{Comparator, Expression};
use crate::{CasePlan, CaseRun, Execution, Exercise, ExerciseError, Prepared, Role};
pub use application::Application;

/// However little room is left, a picture gets this many elements.
const LEAST_ROOM: usize = 256;

impl Prepared {
    /// Has *execute* also give back the pictured buffers that judging has no use for.
    pub fn with_pictures(mut self) -> Self {
        self.plan.pictured = pictured(&self.exercise, &case_pictures(&self.exercise));
        self
    }
}

/// The pictures of each case that ran, unless it is hidden or large. Together they hold about `room` elements at
/// most, of four bytes each.
pub fn pictures(prepared: &Prepared, execution: &Execution, mut room: usize) -> Vec<CasePictures> {
    let (exercise, declared) = (&prepared.exercise, case_pictures(&prepared.exercise));
    let evaluator = Evaluator::new(&exercise.file);
    let mut all = Vec::new();
    for ((case, plan), run) in prepared.cases.iter().zip(&prepared.plan.cases).zip(&execution.cases) {
        if case.case.hidden || case.case.large || declared.is_empty() {
            continue;
        }
        let actual = |index: usize| {
            Array::from_bytes(&plan.buffers[index], &case.buffers[index].shape, &contents(plan, run, index))
        };
        let expected = |index: usize| match (&plan.buffers[index], &case.buffers[index]) {
            (buffer, expected) if buffer.role.is_result() => {
                Array::from_reference(buffer, &expected.shape, &expected.values)
            }
            _ => actual(index),
        };
        // A case may take half of what is left, for three views of each picture.
        let share = (room / (6 * declared.len())).max(LEAST_ROOM);
        let compare = |picture: &&display::Picture| {
            let draft = |arrays| draft(picture, &evaluator, plan, arrays).ok();
            Some(comparison(
                exercise,
                picture,
                draft(&actual as &dyn Fn(usize) -> Array)?,
                draft(&expected)?,
                share,
            ))
        };
        let pictures: Vec<_> = declared.iter().filter_map(compare).collect();
        let views =
            pictures.iter().flat_map(|it| [Some(&it.actual), it.expected.as_ref(), it.difference.as_ref()]);
        room = room.saturating_sub(views.flatten().map(Picture::elements).sum());
        all.push(CasePictures { case: case.case.name.get_ref().clone(), pictures });
    }
    all
}

fn case_pictures(exercise: &Exercise) -> Vec<&display::Picture> {
    exercise.definition.pictures.iter().filter(|picture| !picture.application_only).collect()
}

/// The indices of the buffers that these pictures show.
fn pictured(exercise: &Exercise, pictures: &[&display::Picture]) -> Vec<usize> {
    let names: BTreeSet<_> = pictures.iter().flat_map(|picture| sources(picture)).flatten().collect();
    let buffers = exercise.definition.buffers.keys().enumerate();
    buffers.filter(|(_, name)| names.contains(name)).map(|(index, _)| index).collect()
}

/// The buffers behind each of [`Draft::arrays`].
fn sources(picture: &display::Picture) -> Vec<Vec<&String>> {
    let display::Picture { values, minus, beside, x, band, colour, behind, cells, .. } = picture;
    let first = std::iter::once(values).chain(minus).map(|name| name.get_ref()).collect();
    let others = beside.iter().chain([x, band, colour, behind, cells].into_iter().flatten());
    std::iter::once(first).chain(others.map(|name| vec![name.get_ref()])).collect()
}

/// What a run left in a buffer. One that crashed may have left nothing.
fn contents<'a>(plan: &CasePlan, run: &'a CaseRun, index: usize) -> Cow<'a, [u8]> {
    let buffer = &plan.buffers[index];
    let given = run.buffers.get(index).into_iter().chain(run.pictured.get(&index));
    // With manual transfers, an input need never have reached the device.
    let mut whole = given.filter(|bytes| bytes.len() as u64 == buffer.bytes() && buffer.role != Role::Input);
    whole.next().map_or_else(|| buffer.initial_bytes().into(), |bytes| bytes[..].into())
}

fn comparison(
    exercise: &Exercise,
    picture: &display::Picture,
    actual: Draft,
    expected: Draft,
    room: usize,
) -> Comparison {
    let buffers = |names: Vec<&String>| -> Vec<_> {
        names.into_iter().map(|name| exercise.definition.buffers[name].get_ref()).collect()
    };
    let buffers: Vec<_> = sources(picture).into_iter().map(buffers).collect();
    let is_result: Vec<bool> = buffers.iter().map(|some| some.iter().any(|it| it.role.is_result())).collect();
    if !is_result.contains(&true) {
        return Comparison { actual: actual.finish(room), expected: None, difference: None };
    }
    let is_ordered = !buffers.iter().flatten().any(|buffer| matches!(buffer.compare, Some(Comparator::Set)));
    let difference = difference::difference(&actual, &expected, &is_result).filter(|_| is_ordered);
    let (mut actual, expected) = (actual.finish(room), expected.finish(room));
    // One colour means one value in both, and a wild value cannot wash out the rest.
    actual.bounds.field = expected.bounds.field.or(actual.bounds.field);
    actual.bounds.colour = expected.bounds.colour.or(actual.bounds.colour);
    Comparison { actual, expected: Some(expected), difference: difference.map(|draft| draft.finish(room)) }
}

/// `arrays` gives a buffer by its index. The picture has been checked against the case's shapes.
fn draft(
    picture: &display::Picture,
    evaluator: &Evaluator,
    case: &CasePlan,
    arrays: &dyn Fn(usize) -> Array,
) -> Result<Draft, ExerciseError> {
    let array = |name: &Spanned<String>| {
        let index = case.buffers.iter().position(|buffer| buffer.name == *name.get_ref());
        arrays(index.expect("a picture names the exercise's buffers"))
    };
    let number = |expression: &Expression| evaluator.number(expression, &case.parameters);
    let numbers = |expressions: &[Expression]| expressions.iter().map(number).collect::<Result<Vec<_>, _>>();
    let mut values = array(&picture.values);
    if let Some(minus) = &picture.minus {
        values = values.minus(&array(minus));
        values.name += &format!(" − {}", minus.get_ref());
    }
    if let Some(index) = picture.component {
        values = values.component(index as usize);
    }
    let given = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
    let style = Picture {
        kind: picture.kind,
        title: picture.title.clone(),
        label: given(&picture.label),
        axes: picture.axes.each_ref().map(given),
        series: picture.series.clone(),
        extent: numbers(picture.extent.as_slice().as_flattened())?.try_into().ok(),
        scale: picture.scale,
        colours: picture.colours,
        log_x: picture.log_x,
        contour: numbers(picture.contour.as_slice())?.pop(),
        threshold: numbers(picture.threshold.as_slice())?.pop(),
        ..Picture::default()
    };
    Ok(Draft {
        range: numbers(picture.range.as_slice().as_flattened())?.try_into().ok(),
        x: picture.x.as_ref().map(array),
        beside: picture.beside.iter().map(array).collect(),
        band: picture.band.as_ref().map(array),
        colour: picture.colour.as_ref().map(array),
        behind: picture.behind.as_ref().map(array),
        cells: picture.cells.as_ref().map(array),
        ..Draft::new(style, values)
    })
}
