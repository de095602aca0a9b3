//! The Rhai dialect of host scripts and of the expressions in `exercise.toml`.

use std::collections::BTreeMap;

use rhai::packages::{ArithmeticPackage, BasicIteratorPackage, BasicMathPackage, LogicPackage, Package};
use rhai::{Array, Dynamic, Engine, EvalAltResult, Module, Scope, Shared};

use crate::Value;

pub(crate) type ScriptResult<T> = Result<T, Box<EvalAltResult>>;

thread_local! {
    /// Building these takes longer than a small case does.
    static PACKAGES: [Shared<Module>; 4] = [
        ArithmeticPackage::new().as_shared_module(),
        BasicIteratorPackage::new().as_shared_module(),
        BasicMathPackage::new().as_shared_module(),
        LogicPackage::new().as_shared_module(),
    ];
}

/// An engine that reaches nothing outside itself, with every size bounded.
pub(crate) fn engine() -> Engine {
    let mut engine = Engine::new_raw();
    for package in PACKAGES.with(Clone::clone) {
        engine.register_global_module(package);
    }
    engine
        .disable_symbol("eval")
        .set_max_call_levels(16)
        .set_max_expr_depths(48, 32)
        .set_max_variables(256)
        .set_max_string_size(1024)
        .set_max_array_size(4096)
        .set_max_map_size(256)
        .register_iterator::<Array>()
        .register_fn("len", |array: &mut Array| array.len() as i64)
        .register_fn("push", |array: &mut Array, item: Dynamic| array.push(item))
        .register_fn("ceil_div", ceil_div);
    engine
}

fn ceil_div(count: i64, size: i64) -> ScriptResult<i64> {
    match (u64::try_from(count), u64::try_from(size)) {
        (Ok(count), Ok(size @ 1..)) => Ok(count.div_ceil(size) as i64),
        _ => Err(format!("cannot take ceil_div({count}, {size})").into()),
    }
}

pub(crate) fn scope(variables: &BTreeMap<String, Value>) -> Scope<'static> {
    let mut scope = Scope::new();
    for (name, &value) in variables {
        scope.push_constant_dynamic(name.as_str(), value.into());
    }
    scope
}

pub(crate) fn number(dynamic: &Dynamic) -> Option<Value> {
    dynamic.as_int().map(Value::Integer).or_else(|_| dynamic.as_float().map(Value::Float)).ok()
}

/// What went wrong, and on which line of the script.
pub(crate) fn explain(error: EvalAltResult) -> (String, Option<usize>) {
    let mut error = match error {
        EvalAltResult::ErrorInFunctionCall(.., inner, _) => return explain(*inner),
        other => other,
    };
    let line = error.take_position().line();
    let message = match error {
        EvalAltResult::ErrorRuntime(reason, _) | EvalAltResult::ErrorTerminated(reason, _) => {
            reason.to_string()
        }
        EvalAltResult::ErrorVariableNotFound(name, _) => format!("nothing is named `{name}`"),
        other => other.to_string(),
    };
    (message, line)
}

impl From<Value> for Dynamic {
    fn from(value: Value) -> Self {
        match value {
            Value::Integer(value) => value.into(),
            Value::Float(value) => value.into(),
        }
    }
}
