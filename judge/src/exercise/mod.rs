//! The part of an exercise that judging needs: `exercise.toml` and the host script.

pub(crate) mod display;
pub(crate) mod evaluate;
pub(crate) mod files;
pub(crate) mod format;
mod rules;

use std::collections::BTreeMap;

use toml::Spanned;
use warpschool_api::ExerciseKind;

use crate::{Plan, Signature, Value};
use evaluate::Variables;
use files::TextFile;
pub use files::{ExerciseError, Files};
use format::{Case, Definition, Expression, Kernel, Literal, Parameters, ScriptAuthor, Transfers};

pub(crate) const DEFINITION_FILE: &str = "exercise.toml";
pub(crate) const SCRIPT_FILE: &str = "host.rhai";
const DEFAULT_INSTRUCTION_BUDGET: u64 = 4_000_000;

#[derive(Debug, Clone)]
pub struct Exercise {
    id: String,
    pub(crate) file: TextFile,
    pub(crate) definition: Definition,
    pub(crate) script: Option<TextFile>,
    kernels: Vec<Signature>,
}

impl Exercise {
    /// Reads an exercise's folder, and checks all that can be checked without running it.
    pub fn load(id: &str, files: &Files) -> Result<Self, ExerciseError> {
        let file = TextFile::require(files, DEFINITION_FILE)?;
        let definition: Definition = file.parse_toml(format::VERSION)?;
        let parse = |Kernel { signature, .. }: &Kernel| {
            signature.get_ref().parse().map_err(|problem: String| file.error(signature, problem))
        };
        let kernels = definition.kernels.get_ref().iter().map(parse).collect::<Result<_, _>>()?;
        let script = TextFile::find(files, SCRIPT_FILE)?;
        let exercise = Self { id: id.into(), file, definition, script, kernels };
        rules::check(&exercise)?;
        Ok(exercise)
    }

    /// Reads the `definition` of an `ExerciseView`.
    pub fn from_definition(id: &str, definition: &BTreeMap<String, String>) -> Result<Self, ExerciseError> {
        Self::load(id, &definition.iter().map(|(name, text)| (name.clone(), text.clone().into())).collect())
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
        let varied = self.with_case(Case { name, set, hidden: false, large: false, points: None });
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
                (None, _) => "is not under [parameters]",
                (Some(Literal::Integer(_)), Literal::Float(_)) => "is a whole number",
                _ => continue,
            };
            return Err(self.file.error(value, format!("`{name}` {problem}")));
        }
        Ok(())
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
