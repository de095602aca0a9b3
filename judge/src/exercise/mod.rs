//! The part of an exercise that judging needs: `exercise.toml` and the host script.

pub(crate) mod display;
pub(crate) mod evaluate;
pub(crate) mod files;
pub(crate) mod format;
mod machine;
pub(crate) mod mend;
mod rules;
#[cfg(feature = "lessons")]
pub(crate) mod schema;
mod spanned;
mod supplies;

use std::collections::BTreeMap;
use std::sync::Arc;

use warpschool_api::ExerciseKind;

use crate::pack::{self, Pack};
use crate::supply::BuiltIn;
use crate::{Plan, Signature, Supplier, Value};
use evaluate::Variables;
use files::TextFile;
pub use files::{ExerciseError, Files};
use format::{Case, Definition, Expression, Kernel, Literal, Parameters, ScriptAuthor, Transfers};
pub(crate) use spanned::Spanned;

pub(crate) const DEFINITION_FILE: &str = "exercise.toml";
pub(crate) const SCRIPT_FILE: &str = "host.rhai";
pub(crate) const GIVEN_FILE: &str = "given.cpp";
const DEFAULT_INSTRUCTION_BUDGET: u64 = 4_000_000;

#[derive(Debug, Clone)]
pub struct Exercise {
    id: String,
    pub(crate) file: TextFile,
    pub(crate) definition: Definition,
    pub(crate) script: Option<TextFile>,
    /// A program exercise's own CPU routines.
    pub(crate) given: Option<TextFile>,
    kernels: Vec<Signature>,
    pub(crate) supplier: Arc<dyn Supplier>,
    /// What the model solutions measure, for the budgets that are relative to them.
    pub(crate) solution_figures: BTreeMap<String, f64>,
}

impl Exercise {
    /// Reads the folder of an exercise that needs only built-in functions.
    pub fn load(id: &str, files: &Files) -> Result<Self, ExerciseError> {
        Self::load_with(id, files, Arc::new(BuiltIn))
    }

    /// Reads an exercise's folder, and checks all that can be checked without running it.
    pub fn load_with(id: &str, files: &Files, supplier: Arc<dyn Supplier>) -> Result<Self, ExerciseError> {
        let file = TextFile::require(files, DEFINITION_FILE)?;
        let definition: Definition =
            file.parse_toml(format::VERSION).map_err(|error| misplaced(&file, error))?;
        let parse = |Kernel { signature, .. }: &Kernel| {
            signature.get_ref().parse().map_err(|problem: String| file.error(signature, problem))
        };
        let kernels = definition.kernels.get_ref().iter().map(parse).collect::<Result<_, _>>()?;
        let script = TextFile::find(files, SCRIPT_FILE)?;
        let given = TextFile::find(files, GIVEN_FILE)?;
        let exercise = Self {
            id: id.into(),
            file,
            definition,
            script,
            given,
            kernels,
            supplier,
            solution_figures: BTreeMap::new(),
        };
        rules::check(&exercise)?;
        Ok(exercise)
    }

    /// Reads the `definition` of an `ExerciseView`.
    pub fn from_definition(id: &str, definition: &BTreeMap<String, String>) -> Result<Self, ExerciseError> {
        let file = |name: &str| Some((name.into(), definition.get(name)?.clone().into()));
        let files = [DEFINITION_FILE, SCRIPT_FILE, GIVEN_FILE].into_iter().filter_map(file).collect();
        let damaged = || ExerciseError::new(DEFINITION_FILE, None, "the prepared cases are damaged");
        let mut exercise =
            Self::load_with(id, &files, Arc::new(Pack::read(definition).ok_or_else(damaged)?))?;
        for (key, text) in pack::entries(definition, pack::SOLUTION) {
            let figure = pack::decode(text).and_then(|mut figure| figure.pop()).ok_or_else(damaged)?;
            exercise.solution_figures.insert(key.into(), figure);
        }
        Ok(exercise)
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn kind(&self) -> ExerciseKind {
        self.definition.kind
    }

    pub fn kernels(&self) -> &[Signature] {
        &self.kernels
    }

    pub(crate) fn cases(&self) -> &[Case] {
        self.definition.cases.get_ref()
    }

    /// A parameter whose default has a decimal point is a float in every case.
    pub(crate) fn parameters(&self, case: &Case) -> Variables {
        let value = |name: &String, default: Literal| {
            let value = Value::from(case.set.get(name).map_or(default, |set| *set.get_ref()));
            if matches!(default, Literal::Float(_)) { Value::Float(value.to_f64()) } else { value }
        };
        let defaults = self.definition.parameters.iter();
        defaults.map(|(name, default)| (name.clone(), value(name, *default.get_ref()))).collect()
    }

    pub(crate) fn has_students_script(&self) -> bool {
        self.definition.script == ScriptAuthor::Student
    }

    /// The same work with other parameters, as for an application or a sweep: one visible case, no budgets, and
    /// all the instructions that an exercise may have. Of two values for one parameter, the later holds.
    pub fn with_one_case(
        &self,
        name: &str,
        settings: impl IntoIterator<Item = (String, Value)>,
    ) -> Result<Self, ExerciseError> {
        let literal = |value| match value {
            Value::Integer(value) => Literal::Integer(value),
            Value::Float(value) => Literal::Float(value),
        };
        let set =
            settings.into_iter().map(|(name, value)| (name, Spanned::new(0..0, literal(value)))).collect();
        let name = Spanned::new(0..0, name.into());
        let varied = self.with_case(Case {
            name,
            set,
            files: BTreeMap::new(),
            hidden: false,
            large: false,
            points: None,
        });
        rules::check_cases(&varied)?;
        Ok(varied)
    }

    /// Like [`Exercise::with_one_case`], for a case of its own that is not hidden. It may be a large one.
    pub fn with_only_case(&self, name: &str) -> Option<Self> {
        let case = self.cases().iter().find(|case| case.name.get_ref() == name && !case.hidden)?;
        Some(self.with_case(Case { large: false, ..case.clone() }))
    }

    /// Like [`Exercise::with_only_case`], for the first large case.
    pub fn with_large_case(&self) -> Option<Self> {
        self.with_only_case(self.cases().iter().find(|case| case.large)?.name.get_ref())
    }

    fn with_case(&self, case: Case) -> Self {
        let mut varied = self.clone();
        *varied.definition.cases.get_mut() = vec![case];
        varied.definition.budgets.clear();
        varied.definition.instruction_budget = Some(Spanned::new(0..0, rules::MAX_INSTRUCTION_BUDGET));
        varied
    }

    pub(crate) fn check_settings(&self, settings: &Parameters) -> Result<(), ExerciseError> {
        for (name, value) in settings {
            let problem = match (self.definition.parameters.get(name).map(Spanned::get_ref), value.get_ref())
            {
                (None, _) => self.no_parameter(name),
                (Some(Literal::Integer(_)), Literal::Float(_)) => {
                    format!("`{name}` is a whole number; for a float, give its default a decimal point")
                }
                _ => continue,
            };
            return Err(self.file.error(value, problem));
        }
        Ok(())
    }

    pub(crate) fn no_parameter(&self, name: &str) -> String {
        format!(
            "`{name}` is not under [parameters]{}",
            mend::did_you_mean(name, self.definition.parameters.keys())
        )
    }

    pub(crate) fn no_buffer(&self, name: &str) -> String {
        format!("no buffer is named `{name}`{}", mend::did_you_mean(name, self.definition.buffers.keys()))
    }

    /// The plan, with no cases yet.
    pub(crate) fn empty_plan(&self) -> Plan {
        let budget = self.definition.instruction_budget.as_ref();
        Plan {
            kernels: self.kernels.clone(),
            script: self.script.as_ref().map_or_else(|| self.launch_lines(), |script| script.text.clone()),
            is_students_script: self.has_students_script(),
            manual_transfers: self.definition.transfers == Transfers::Manual,
            instruction_budget: budget.map_or(DEFAULT_INSTRUCTION_BUDGET, |budget| *budget.get_ref()),
            given: self.given.as_ref().map(|given| given.text.clone()).unwrap_or_default(),
            cases: Vec::new(),
            pictured: Vec::new(),
        }
    }

    /// The script that the `launch` keys stand for, with a line for each kernel.
    fn launch_lines(&self) -> String {
        let list = |axes: &[Expression]| {
            axes.iter().map(|axis| axis.get_ref().source().replace('\n', " ")).collect::<Vec<_>>().join(", ")
        };
        let line = |(declared, kernel): (&Kernel, &Signature)| {
            let shape = declared.launch.as_ref()?.get_ref();
            let (grid, block) = (list(&shape.grid), list(&shape.block));
            let arguments: Vec<_> = kernel.parameters.iter().map(|each| each.name.as_str()).collect();
            Some(format!("launch(\"{}\", [{grid}], [{block}], [{}]);\n", kernel.name, arguments.join(", ")))
        };
        self.definition.kernels.get_ref().iter().zip(&self.kernels).filter_map(line).collect()
    }
}

/// In TOML, a key below a `[table]` line belongs to that table.
fn misplaced(file: &TextFile, mut error: ExerciseError) -> ExerciseError {
    const TOP_KEYS: [&str; 8] =
        ["cases", "hints", "reference", "forbid", "idea", "difficulty", "transfers", "prerequisites"];
    let key = file.line_of(&error).split('=').next().unwrap_or_default().trim();
    let mut above = file.text.lines().take(error.line.unwrap_or(0));
    if TOP_KEYS.contains(&key) && above.any(|line| line.starts_with('[')) {
        error.message =
            format!("here `{key}` is part of the table above it; move it above the first [table]");
    }
    error
}
