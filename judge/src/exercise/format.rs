//! `exercise.toml` as it is written. `docs/exercises.md` describes each key.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;
use warpschool_api::{Difficulty, ExerciseKind, FindingKind, Language};

use super::display::{Application, Picture, Sweep};
use crate::{Role, Scalar, Value};

pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(not(feature = "lessons"), expect(dead_code, reason = "judging needs none of the prose"))]
pub(crate) struct Definition {
    #[serde(rename = "version")]
    _version: u32,
    pub title: String,
    #[serde(default)]
    pub idea: String,
    #[serde(default)]
    pub kind: ExerciseKind,
    #[serde(default)]
    pub difficulty: Difficulty,
    #[serde(default)]
    pub order: u32,
    #[serde(default)]
    pub prerequisites: Vec<Spanned<String>>,
    #[serde(default)]
    pub hints: Vec<Spanned<String>>,
    pub reference: Spanned<String>,
    #[serde(default)]
    pub transfers: Transfers,
    #[serde(default)]
    pub script: ScriptAuthor,
    pub instruction_budget: Option<Spanned<u64>>,
    /// The kinds of finding that fail a case even as warnings.
    #[serde(default)]
    pub forbid: Vec<FindingKind>,
    #[serde(default)]
    pub parameters: Parameters,
    pub buffers: BTreeMap<String, Spanned<Buffer>>,
    pub kernels: Spanned<Vec<Kernel>>,
    pub cases: Spanned<Vec<Case>>,
    #[serde(default)]
    pub budgets: Vec<Budget>,
    #[serde(default)]
    pub pictures: Vec<Picture>,
    pub application: Option<Spanned<Application>>,
    #[serde(default)]
    pub sweeps: Vec<Sweep>,
}

pub(crate) type Parameters = BTreeMap<String, Spanned<Literal>>;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Transfers {
    #[default]
    Automatic,
    Manual,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ScriptAuthor {
    #[default]
    File,
    Student,
}

#[derive(Debug, Clone, Copy, Deserialize)]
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

#[derive(Debug, Clone, Deserialize)]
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
#[serde(deny_unknown_fields)]
pub(crate) struct Buffer {
    #[serde(rename = "type")]
    pub scalar: Scalar,
    pub shape: Vec<Expression>,
    pub role: Role,
    pub fill: Option<Fill>,
    pub compare: Option<Comparator>,
    /// Where the reference gives NaN, anything passes.
    #[serde(default)]
    pub masked: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Fill {
    /// From the first value up to the second, in a shuffled order and with no value twice.
    Distinct([Expression; 2]),
    Uniform([Expression; 2]),
    /// The mean and the standard deviation.
    Normal([Expression; 2]),
    Constant(Expression),
    MadeBy(Spanned<String>),
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Comparator {
    Exact,
    /// The largest error, as a share of the largest magnitude in the reference.
    Tolerance(f64),
    Absolute(f64),
    /// Rows in any order.
    Set,
    StandardErrors(f64),
    Residual {
        measure: Spanned<String>,
        at_most: f64,
    },
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Kernel {
    pub signature: Spanned<String>,
    pub launch: Option<Spanned<LaunchShape>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LaunchShape {
    pub grid: Vec<Expression>,
    pub block: Vec<Expression>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub name: Spanned<String>,
    #[serde(default)]
    pub set: Parameters,
    #[serde(default)]
    pub hidden: bool,
    /// Too large for the simulator, so only hardware runs it.
    #[serde(default)]
    pub large: bool,
    pub points: Option<u32>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Budget {
    pub name: Spanned<String>,
    pub count: Expression,
    pub per: Option<Expression>,
    pub at_least: Option<Expression>,
    pub at_most: Option<Expression>,
    pub when: Option<Expression>,
    pub kernel: Option<Spanned<String>>,
    pub buffer: Option<Spanned<String>>,
    pub languages: Option<Vec<Language>>,
    pub advice: Option<String>,
}

impl Budget {
    pub fn holds_for(&self, language: Language) -> bool {
        self.languages.as_ref().is_none_or(|languages| languages.contains(&language))
    }
}
