use std::collections::BTreeMap;

use rhai::{Dynamic, Engine, EvalAltResult};

use super::files::TextFile;
use super::format::Expression;
use super::mend::did_you_mean;
use crate::{ExerciseError, Value, engine};

const MAX_EXPRESSION_BYTES: usize = 400;

pub(crate) type Variables = BTreeMap<String, Value>;

/// Evaluates the expressions of one `exercise.toml`. They hold no statements, so each ends quickly.
pub(crate) struct Evaluator<'a> {
    engine: Engine,
    file: &'a TextFile,
}

impl<'a> Evaluator<'a> {
    pub fn new(file: &'a TextFile) -> Self {
        let mut engine = engine::engine();
        engine.set_max_operations(10_000);
        Self { engine, file }
    }

    /// Whether an expression can use this as a variable's name.
    pub fn accepts_name(&self, name: &str) -> bool {
        let mut scope = engine::scope(&[(name.into(), Value::Integer(0))].into());
        crate::signature::is_identifier(name)
            && self.engine.eval_expression_with_scope::<i64>(&mut scope, name).is_ok()
    }

    fn evaluate<T>(
        &self,
        expression: &Expression,
        variables: &Variables,
        wanted: &str,
        convert: impl Fn(&Dynamic) -> Option<T>,
    ) -> Result<T, ExerciseError> {
        let source = expression.get_ref().source();
        if source.len() > MAX_EXPRESSION_BYTES {
            let problem = format!("an expression is at most {MAX_EXPRESSION_BYTES} characters long");
            return Err(self.file.error(expression, problem));
        }
        let error = |problem: String| self.file.error(expression, format!("in `{source}`: {problem}"));
        let result: Dynamic = self
            .engine
            .eval_expression_with_scope(&mut engine::scope(variables), &source)
            .map_err(|fault| {
                let mend = match &*fault {
                    EvalAltResult::ErrorVariableNotFound(name, _) => did_you_mean(name, variables.keys()),
                    _ => String::new(),
                };
                error(engine::explain(*fault).0 + mend.as_str())
            })?;
        convert(&result).ok_or_else(|| error(format!("expected {wanted}, found {result}")))
    }

    pub fn number(&self, expression: &Expression, variables: &Variables) -> Result<f64, ExerciseError> {
        self.evaluate(expression, variables, "a finite number", |result| {
            engine::number(result).map(Value::to_f64).filter(|value| value.is_finite())
        })
    }

    pub fn truth(&self, expression: &Expression, variables: &Variables) -> Result<bool, ExerciseError> {
        self.evaluate(expression, variables, "true or false", |result| result.as_bool().ok())
    }

    pub fn shape(&self, axes: &[Expression], variables: &Variables) -> Result<Vec<u64>, ExerciseError> {
        let length =
            |result: &Dynamic| u32::try_from(result.as_int().ok()?).ok().filter(|&length| length > 0);
        let wanted = "a whole number of at least 1";
        axes.iter().map(|axis| self.evaluate(axis, variables, wanted, length).map(u64::from)).collect()
    }
}
