//! How an exercise is shown: its pictures, its application and its sweeps. `docs/pictures.md` describes each key.

use serde::Deserialize;
use warpschool_api::{ColourScheme, ExerciseKind, PictureKind as Kind, PictureScale};

use super::Spanned;
use super::evaluate::{Evaluator, Variables};
use super::format::{Expression, Literal, Parameters, Transfers};
#[cfg(feature = "lessons")]
use super::schema::Word;
use super::{Exercise, ExerciseError};
use crate::Value;

const MAX_PICTURES: usize = 12;
const MAX_BESIDE: usize = 16;
const MAX_SWEEP_VALUES: usize = 32;

type BufferName = Spanned<String>;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Picture {
    /// How it is drawn.
    #[cfg_attr(feature = "lessons", schemars(with = "Word<Kind>"))]
    pub kind: Kind,
    /// Its heading.
    pub title: String,
    /// The buffer to draw.
    pub values: BufferName,
    /// A buffer of the same shape, subtracted from `values`.
    pub minus: Option<BufferName>,
    /// Takes this index of the last axis of `values`.
    pub component: Option<u64>,
    /// A buffer of horizontal positions.
    pub x: Option<BufferName>,
    /// Buffers with more series or point sets.
    #[serde(default)]
    pub beside: Vec<BufferName>,
    /// A buffer with half the width of a band about `values`.
    pub band: Option<BufferName>,
    /// A buffer that colours points, vertices, triangles or nodes.
    pub colour: Option<BufferName>,
    /// A buffer drawn as a heat map behind a scatter.
    pub behind: Option<BufferName>,
    /// The buffer of a mesh's triangles.
    pub cells: Option<BufferName>,
    /// What the values are, with their unit.
    #[serde(default)]
    pub label: String,
    /// The names of the horizontal and the vertical axis.
    #[serde(default)]
    pub axes: [String; 2],
    /// The names of the series.
    #[serde(default)]
    pub series: Vec<String>,
    /// Left, right, bottom and top, in the axes' units.
    pub extent: Option<[Expression; 4]>,
    /// The low and high ends of the colour scale or the vertical axis.
    pub range: Option<[Expression; 2]>,
    /// The scale of the values.
    #[serde(default)]
    #[cfg_attr(feature = "lessons", schemars(with = "Word<PictureScale>"))]
    pub scale: PictureScale,
    /// The colour scheme.
    #[cfg_attr(feature = "lessons", schemars(with = "Option<Word<ColourScheme>>"))]
    pub colours: Option<ColourScheme>,
    /// A logarithmic horizontal axis.
    #[serde(default)]
    pub log_x: bool,
    /// A level to outline.
    pub contour: Option<Expression>,
    /// The least magnitude that makes an edge of a graph.
    pub threshold: Option<Expression>,
    /// Leaves the picture out of a case's result.
    #[serde(default)]
    pub application_only: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Application {
    /// Parameters that differ from the defaults.
    #[serde(default)]
    pub set: Parameters,
    /// Further changes, where WebGPU has a real GPU.
    #[serde(default)]
    pub on_gpu: Parameters,
    /// On WebGPU, the script runs again and again, and buffers keep their contents.
    #[serde(default)]
    pub live: bool,
    /// Controls that feed parameters.
    #[serde(default)]
    pub sliders: Vec<Slider>,
    /// The parameters that the pointer feeds.
    pub pointer: Option<Pointer>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Slider {
    /// The parameter that it feeds.
    pub parameter: Spanned<String>,
    /// Its name on the page.
    pub label: String,
    /// Its least value.
    pub from: f64,
    /// Its greatest value.
    pub to: f64,
    /// The distance between its values.
    pub step: Option<f64>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Pointer {
    /// Gets the place along the first picture's columns, from 0 to 1.
    pub x: Option<Spanned<String>>,
    /// Gets the place along its rows, from 0 to 1.
    pub y: Option<Spanned<String>>,
    /// Gets the change in `x` since the last run.
    pub dx: Option<Spanned<String>>,
    /// Gets the change in `y` since the last run.
    pub dy: Option<Spanned<String>>,
    /// Gets 1 while the button is down, and otherwise 0.
    pub pressed: Option<Spanned<String>>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Sweep {
    /// The parameter that varies.
    pub parameter: Spanned<String>,
    /// The name of the chart's horizontal axis.
    pub label: String,
    /// Its 2 to 32 values.
    pub values: Vec<Literal>,
    /// Other parameters that differ from the defaults.
    #[serde(default)]
    pub set: Parameters,
}

pub(crate) fn values(parameters: &Parameters) -> impl Iterator<Item = (String, Value)> {
    parameters.iter().map(|(name, value)| (name.clone(), Value::from(*value.get_ref())))
}

pub(super) fn check(exercise: &Exercise, evaluator: &Evaluator) -> Result<(), ExerciseError> {
    let (file, definition) = (&exercise.file, &exercise.definition);
    if let Some(picture) = definition.pictures.get(MAX_PICTURES) {
        return Err(file.error(&picture.values, format!("an exercise has at most {MAX_PICTURES} pictures")));
    }
    if let Some(name) = definition.pictures.iter().find_map(|picture| picture.beside.get(MAX_BESIDE)) {
        return Err(file.error(name, format!("at most {MAX_BESIDE} buffers stand `beside` the values")));
    }
    for case in exercise.cases() {
        for picture in definition.pictures.iter().filter(|picture| !picture.application_only) {
            picture.check(exercise, evaluator, &exercise.parameters(case))?;
        }
    }
    if let Some(application) = &definition.application {
        check_application(exercise, evaluator, application)?;
    } else if let Some(picture) = definition.pictures.iter().find(|picture| picture.application_only) {
        return Err(file.error(&picture.values, "this picture needs an [application]"));
    }
    for sweep in &definition.sweeps {
        exercise.check_settings(&sweep.set)?;
        if !(2..=MAX_SWEEP_VALUES).contains(&sweep.values.len()) {
            return Err(file.error(&sweep.parameter, format!("a sweep has 2 to {MAX_SWEEP_VALUES} values")));
        }
        for &value in &sweep.values {
            let swept = [(sweep.parameter.get_ref().clone(), value.into())];
            let point = exercise.with_one_case("sweep", values(&sweep.set).chain(swept));
            point.map_err(|error| file.error(&sweep.parameter, error.message))?;
        }
    }
    Ok(())
}

fn check_application(
    exercise: &Exercise,
    evaluator: &Evaluator,
    spanned: &Spanned<Application>,
) -> Result<(), ExerciseError> {
    let (file, definition, application) = (&exercise.file, &exercise.definition, spanned.get_ref());
    let problem = if definition.kind == ExerciseKind::Program {
        Some("a program exercise has no application")
    } else if definition.pictures.is_empty() {
        Some("an application needs [[pictures]]")
    } else {
        (application.live && definition.transfers == Transfers::Manual)
            .then_some("a live application needs automatic transfers")
    };
    if let Some(problem) = problem {
        return Err(file.error(spanned, problem));
    }
    let pointed = application.pointer.iter().flat_map(|it| [&it.x, &it.y, &it.dx, &it.dy, &it.pressed]);
    let mut fed = application.sliders.iter().map(|slider| &slider.parameter).chain(pointed.flatten());
    if let Some(name) = fed.find(|name| !definition.parameters.contains_key(name.get_ref())) {
        return Err(file.error(name, exercise.no_parameter(name.get_ref())));
    }
    let is_sound = |slider: &&Slider| slider.from < slider.to && slider.step.is_none_or(|step| step > 0.0);
    if let Some(slider) = application.sliders.iter().find(|slider| !is_sound(slider)) {
        return Err(file.error(&slider.parameter, "a slider rises from `from` to `to`, by a positive `step`"));
    }
    for changes in [&Parameters::new(), &application.on_gpu] {
        exercise.check_settings(&application.set).and(exercise.check_settings(changes))?;
        let run = exercise.with_one_case("application", values(&application.set).chain(values(changes)));
        let run = run.map_err(|error| file.error(spanned, error.message))?;
        for picture in &definition.pictures {
            picture.check(exercise, evaluator, &run.parameters(&run.cases()[0]))?;
        }
    }
    Ok(())
}

impl Picture {
    pub fn check(
        &self,
        exercise: &Exercise,
        evaluator: &Evaluator,
        parameters: &Variables,
    ) -> Result<(), ExerciseError> {
        use Kind::*;
        let file = &exercise.file;
        let shape = |name: &BufferName| match exercise.definition.buffers.get(name.get_ref()) {
            Some(buffer) => evaluator.shape(&buffer.get_ref().shape, parameters),
            None => Err(file.error(name, exercise.no_buffer(name.get_ref()))),
        };
        let require = |name: &BufferName, wanted: &str, fits: &dyn Fn(&[u64]) -> bool| {
            let found = shape(name)?;
            let problem =
                || format!("`{}` has the shape {found:?}; the picture needs {wanted}", name.get_ref());
            fits(&found).then_some(()).ok_or_else(|| file.error(name, problem()))
        };
        let numbers = self.extent.iter().flatten().chain(self.range.iter().flatten());
        for expression in numbers.chain(&self.contour).chain(&self.threshold) {
            evaluator.number(expression, parameters)?;
        }

        let mut drawn = shape(&self.values)?;
        self.minus.iter().try_for_each(|name| require(name, "that of `values`", &|it| it == drawn))?;
        if self.component.is_some_and(|index| drawn.pop().is_none_or(|length| index >= length)) {
            return Err(file.error(&self.values, "`component` lies beyond the last axis"));
        }
        let (wanted, points) = match (self.kind, &drawn[..]) {
            (Histogram, _) | (Image, [_, _] | [_, _, 3]) | (HeatMap, [_, _]) | (Volume, [_, _, _]) => ("", 0),
            (Line | Bars, &[points] | &[_, points]) | (Scatter | Mesh, &[points, 2]) => ("", points),
            (Scatter, &[points]) if self.x.is_some() => ("", points),
            (Graph, &[nodes, columns]) if nodes == columns => ("", nodes),
            (Image, _) => ("[rows, columns] or [rows, columns, 3]", 0),
            (HeatMap, _) => ("[rows, columns]", 0),
            (Volume, _) => ("[slices, rows, columns]", 0),
            (Line | Bars, _) => ("[points] or [series, points]", 0),
            (Scatter, _) => ("[points, 2], or [points] and `x`", 0),
            (Mesh, _) => ("[vertices, 2]", 0),
            (Graph, _) => ("[nodes, nodes]", 0),
        };
        require(&self.values, wanted, &|_| wanted.is_empty())?;

        let triangles = match (&self.cells, self.kind) {
            (None, Mesh) => return Err(file.error(&self.values, "a mesh needs `cells`")),
            (cells, _) => cells.as_ref().map(shape).transpose()?.map(|shape| shape[0]),
        };
        let further = |names: &[BufferName], kinds: &[Kind], wanted: &str, fits: &dyn Fn(&[u64]) -> bool| {
            names.iter().try_for_each(|name| match kinds.contains(&self.kind) {
                true => require(name, wanted, fits),
                false => Err(file.error(name, "this kind of picture has no use for this key")),
            })
        };
        let (one_each, has_one_each) = (&format!("[{points}]"), |it: &[u64]| it == [points]);
        further(self.x.as_slice(), &[Line, Bars, Scatter], one_each, &has_one_each)?;
        further(self.band.as_slice(), &[Line], "that of `values`", &|it| it == drawn)?;
        further(self.colour.as_slice(), &[Scatter, Mesh, Graph], one_each, &|it| {
            has_one_each(it) || it == triangles.as_slice()
        })?;
        further(self.behind.as_slice(), &[Scatter], "[rows, columns]", &|it| it.len() == 2)?;
        further(self.cells.as_slice(), &[Mesh], "[triangles, 3]", &|it| matches!(it, [_, 3]))?;
        match self.kind {
            Scatter => further(&self.beside, &[Scatter], "[points, 2]", &|it| matches!(it, [_, 2])),
            _ => {
                further(&self.beside, &[Line, Bars], one_each, &|it| it.len() <= 2 && it.ends_with(&[points]))
            }
        }
    }
}
