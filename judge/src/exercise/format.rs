//! `exercise.toml` as it is written. The doc comments are the descriptions of its JSON Schema.

use std::collections::BTreeMap;

use serde::Deserialize;
use warpschool_api::{Difficulty, ExerciseKind, FindingKind, Language};

use super::Spanned;
use super::display::{Application, Picture, Sweep};
use super::machine::Machine;
#[cfg(feature = "lessons")]
use super::schema::Word;
use crate::{Role, Scalar, Value};

pub(crate) const VERSION: u32 = 1;

/// A Warpschool exercise.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "lessons", schemars(title = "exercise.toml"))]
#[cfg_attr(not(feature = "lessons"), expect(dead_code, reason = "judging needs none of the prose"))]
pub(crate) struct Definition {
    /// The format's version: 1.
    #[serde(rename = "version")]
    _version: u32,
    /// The name that students see.
    pub title: String,
    /// What it teaches, in a few words.
    #[serde(default)]
    pub idea: String,
    /// What the student does: writes kernels, mends them, or writes CUDA host code too.
    #[serde(default)]
    #[cfg_attr(feature = "lessons", schemars(with = "Word<ExerciseKind>"))]
    pub kind: ExerciseKind,
    /// How hard it is.
    #[serde(default)]
    #[cfg_attr(feature = "lessons", schemars(with = "Word<Difficulty>"))]
    pub difficulty: Difficulty,
    /// Its place in the lesson.
    #[serde(default)]
    pub order: u32,
    /// Ids of earlier exercises.
    #[serde(default)]
    pub prerequisites: Vec<Spanned<String>>,
    /// Markdown, from the gentlest to the plainest.
    #[serde(default)]
    pub hints: Vec<Spanned<String>>,
    /// The function that gives the expected results: in `reference.cpp` or `reference.c`, or a built-in one.
    pub reference: Spanned<String>,
    /// Who copies buffers to the device and back.
    #[serde(default)]
    pub transfers: Transfers,
    /// Who writes the host script.
    #[serde(default)]
    pub script: ScriptAuthor,
    /// Warp instructions that a case may run before it counts as an endless loop. 4,000,000 unless given.
    pub instruction_budget: Option<Spanned<u64>>,
    /// The kinds of finding that fail a case even as warnings.
    #[serde(default)]
    #[cfg_attr(feature = "lessons", schemars(with = "Vec<Word<FindingKind>>"))]
    pub forbid: Vec<FindingKind>,
    /// Each parameter's default. One with a decimal point is a float.
    #[serde(default)]
    pub parameters: Parameters,
    /// The arrays that kernels read and write, by name.
    pub buffers: BTreeMap<String, Spanned<Buffer>>,
    /// The functions that the student writes.
    pub kernels: Spanned<Vec<Kernel>>,
    /// The runs that an answer must pass.
    pub cases: Spanned<Vec<Case>>,
    /// What a program exercise is timed on.
    pub machine: Option<Spanned<Machine>>,
    /// Limits on the simulator's counters.
    #[serde(default)]
    pub budgets: Vec<Budget>,
    /// How to draw the buffers.
    #[serde(default)]
    pub pictures: Vec<Picture>,
    /// A long run of the host script, for the sake of its pictures.
    pub application: Option<Spanned<Application>>,
    /// Scaling charts. They need a built-in reference.
    #[serde(default)]
    pub sweeps: Vec<Sweep>,
}

pub(crate) type Parameters = BTreeMap<String, Spanned<Literal>>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Transfers {
    /// Inputs are uploaded before the script, and results downloaded after it.
    #[default]
    Automatic,
    /// The script calls `upload` and `download`.
    Manual,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScriptAuthor {
    /// It is `host.rhai`, where there is one.
    #[default]
    File,
    /// It is a `/* HOST SCRIPT */` comment in the answer.
    Student,
}

/// A number.
#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number")]
pub(crate) enum Literal {
    Integer(i64),
    Float(f64),
}

impl From<Literal> for Value {
    fn from(literal: Literal) -> Self {
        match literal {
            Literal::Integer(value) => Self::Integer(value),
            Literal::Float(value) => Self::Float(value),
        }
    }
}

/// A number, or in quotes an expression over the case's parameters, such as `"ceil_div(n, 256)"`.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a number, or an expression in quotes")]
pub(crate) enum Formula {
    Literal(Literal),
    Text(String),
}

pub(crate) type Expression = Spanned<Formula>;

impl Formula {
    pub fn source(&self) -> String {
        match self {
            Self::Literal(literal) => Value::from(*literal).to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Buffer {
    /// The type of its elements.
    #[serde(rename = "type")]
    pub scalar: Scalar,
    /// One to four axes, the slowest first.
    pub shape: Vec<Expression>,
    /// What it starts as, and whether it is compared.
    pub role: Role,
    /// The values of an `input` or `in-place` buffer.
    pub fill: Option<Fill>,
    /// When a result passes. Integers are compared exactly unless this says otherwise.
    pub compare: Option<Comparator>,
    /// Where the reference gives NaN, anything passes.
    #[serde(default)]
    pub masked: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fill {
    /// From the first value up to the second, in a shuffled order and with no value twice.
    Distinct([Expression; 2]),
    /// Independent values, from the first up to but not including the second.
    Uniform([Expression; 2]),
    /// The mean and the standard deviation.
    Normal([Expression; 2]),
    /// One value throughout.
    Constant(Expression),
    /// A generator: a function in the reference file, or a built-in one.
    MadeBy(Spanned<String>),
    /// A `.npy`, CSV or PNG file in the folder. `#name` after it picks a column or a channel.
    File(Spanned<String>),
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Comparator {
    /// Equal to the reference, rounded to the buffer's type.
    Exact,
    /// The largest error, as a share of the largest magnitude in the reference.
    Tolerance(f64),
    /// The largest error.
    Absolute(f64),
    /// Rows in any order.
    Set,
    /// The largest error, as a multiple of that element of the reference's `NAME_error`.
    StandardErrors(f64),
    /// The function `measure`, given the inputs and the student's results, gives `at_most` or less.
    Residual { measure: Spanned<String>, at_most: f64 },
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Kernel {
    /// As in C, such as `add(const float* a, float* b, int n)`. Its names are buffers and parameters.
    pub signature: Spanned<String>,
    /// Leave it out where a host script or a program launches.
    pub launch: Option<Spanned<LaunchShape>>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct LaunchShape {
    /// Blocks, along one to three axes.
    pub grid: Vec<Expression>,
    /// Threads in a block, along one to three axes.
    pub block: Vec<Expression>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    /// Unique. It seeds the case's inputs.
    pub name: Spanned<String>,
    /// Parameters that differ from the defaults.
    #[serde(default)]
    pub set: Parameters,
    /// Data files that fill buffers in this case, in place of their `fill`.
    #[serde(default)]
    pub files: BTreeMap<String, Spanned<String>>,
    /// Never sent to a browser. Its random inputs follow from a secret.
    #[serde(default)]
    pub hidden: bool,
    /// Too large for the simulator, so only hardware runs it.
    #[serde(default)]
    pub large: bool,
    /// What it is worth. 1 unless given.
    pub points: Option<u32>,
}

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "lessons", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct Budget {
    /// Shown to the student.
    pub name: Spanned<String>,
    /// An expression over the counters and parameters, summed over the case's launches.
    pub count: Expression,
    /// Divides `count`, unless it is zero.
    pub per: Option<Expression>,
    /// The least that passes. `solution` stands for the model solution's figure.
    pub at_least: Option<Expression>,
    /// The most that passes. `solution` stands for the model solution's figure.
    pub at_most: Option<Expression>,
    /// A condition on the parameters, which picks the cases.
    pub when: Option<Expression>,
    /// Counts only this kernel's launches.
    pub kernel: Option<Spanned<String>>,
    /// Counts only the accesses to this parameter of the signatures.
    pub buffer: Option<Spanned<String>>,
    /// The languages that it holds for. All unless given.
    #[cfg_attr(feature = "lessons", schemars(with = "Option<Vec<Word<Language>>>"))]
    pub languages: Option<Vec<Language>>,
    /// Shown when the budget is missed.
    pub advice: Option<String>,
}

impl Budget {
    pub fn holds_for(&self, language: Language) -> bool {
        self.languages.as_ref().is_none_or(|languages| languages.contains(&language))
    }
}

impl Buffer {
    pub fn generator(&self) -> Option<&Spanned<String>> {
        if let Some(Fill::MadeBy(generator)) = &self.fill { Some(generator) } else { None }
    }
}
