//! naga's errors, told in the student's names and types and not in naga's handles.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::front::Typifier;
use naga::front::wgsl::ParseError;
use naga::proc::ResolveContext;
use naga::valid::{
    CallError, EntryPointError, ExpressionError, FunctionError, GlobalVariableError, ValidationError,
};
use naga::{BinaryOperator, Expression, Function, Handle, Module, Span, TypeInner, WithSpan};

use super::source::{Problem, Source};
use super::tokens::Token;

pub fn type_name(module: &Module, ty: Handle<naga::Type>) -> String {
    module.to_ctx().type_to_string(ty)
}

fn inner_name(module: &Module, inner: &TypeInner) -> String {
    let mut name = String::new();
    let _ = module.to_ctx().write_type_inner(inner, &mut name);
    name
}

pub fn argument_count(function: &str, wanted: usize, given: usize) -> String {
    let plural = if wanted == 1 { "" } else { "s" };
    format!("`{function}` takes {wanted} argument{plural}, but is given {given}.")
}

pub fn argument_type(module: &Module, function: &str, index: usize, wanted: Handle<naga::Type>) -> String {
    format!("Argument {} of `{function}` must have the type `{}`.", index + 1, type_name(module, wanted))
}

/// With a capital and a full stop, and without handles such as `[12]`.
fn sentence(text: &str) -> String {
    let is_handle = |word: &&str| {
        word.strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .is_some_and(|n| n.parse::<u32>().is_ok())
    };
    let mut text = text.split_whitespace().filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text.truncate(text.floor_char_boundary(400));
    if !text.ends_with(['.', '?']) {
        text.push('.');
    }
    text
}

pub fn parse_error(source: &Source, tokens: &[Token], error: &ParseError) -> Problem {
    let span = error.labels().next().map_or(Span::UNDEFINED, |(span, _)| span);
    let message = error.message();
    if message.contains("internal WGSL front end error") {
        return Problem { span, message: "Statements and expressions are nested too deeply.".into() };
    }
    let start = span.to_range().map_or(0, |range| range.start);
    if let Some(before) = tokens[..tokens.partition_point(|token| token.start < start)].last()
        && message.starts_with("expected `;`")
        && source.line(before.span()) != source.line(span)
    {
        return Problem { span: before.span(), message: "A `;` is missing after this.".into() };
    }
    let mut parts = vec![sentence(message)];
    // The first label mostly repeats the message; later ones point to another place.
    for (place, label) in error.labels().skip(1).filter(|(_, label)| !label.is_empty()) {
        parts.extend(source.line(place).map(|line| sentence(&format!("Line {line}: {label}"))));
    }
    parts.extend(error.notes().filter(|note| !note.contains("://")).take(3).map(sentence));
    if message.starts_with("automatic conversions") {
        parts.push(CONVERT.into());
    } else if message.contains("access to atomic") {
        parts.push(USE_ATOMICS.into());
    } else if source.quote(span).as_deref() == Some("`?`") {
        parts.push("WGSL has no `?:`. Write `select(if_false, if_true, condition)`.".into());
    }
    Problem { span, message: parts.join(" ") }
}

pub fn validation_error(source: &Source, module: &Module, error: &WithSpan<ValidationError>) -> Problem {
    let span = error.spans().last().map_or(Span::UNDEFINED, |(span, _)| *span);
    let retold = match error.as_inner() {
        ValidationError::Function { handle, source: cause, .. } => {
            InFunction { source, module, function: &module.functions[*handle] }.retell(cause)
        }
        ValidationError::EntryPoint { name, source: cause, .. } => match cause {
            EntryPointError::Function(cause) => {
                let entry = module.entry_points.iter().find(|entry| &entry.name == name);
                entry.and_then(|entry| InFunction { source, module, function: &entry.function }.retell(cause))
            }
            EntryPointError::BindingCollision(variable) => {
                let name = module.global_variables[*variable].name.as_deref().unwrap_or_default();
                Some(format!("`{name}` has the same group and binding as another variable."))
            }
            EntryPointError::OutOfRangeWorkgroupSize => Some(super::interface::workgroup_size_rule(name)),
            EntryPointError::ForbiddenStageOperations => Some(format!(
                "`{name}` uses something that its kind of shader does not have, such as `discard`."
            )),
            _ => None,
        },
        ValidationError::GlobalVariable {
            handle,
            name,
            source: GlobalVariableError::MissingTypeFlags { .. },
        } => {
            let ty = type_name(module, module.global_variables[*handle].ty);
            Some(format!(
                "`{name}` cannot have the type `{ty}`. A buffer holds no `bool`, and only a storage buffer holds \
                 an array with no length."
            ))
        }
        ValidationError::Type { handle, .. } => match module.types[*handle].inner {
            TypeInner::Atomic(_) => Some("An atomic holds `i32` or `u32`. Add floats in fixed point.".into()),
            _ => None,
        },
        _ => None,
    };
    let message = retold.unwrap_or_else(|| {
        let chain = std::iter::successors(Some(error.as_inner() as &dyn Error), |&cause| cause.source());
        let causes: Vec<String> = chain.map(|cause| cause.to_string()).collect();
        // Where the place is known, the outer causes only say which function it is in.
        let innermost = &causes[causes.len().saturating_sub(if span.is_defined() { 1 } else { 3 })..];
        sentence(&innermost.join(": ").replace('\'', "`").replace("n`t", "n't"))
    });
    Problem { span, message }
}

struct InFunction<'a> {
    source: &'a Source<'a>,
    module: &'a Module,
    function: &'a Function,
}

impl InFunction<'_> {
    /// The type of a value, or of what a reference refers to.
    fn type_of(&self, expression: Handle<Expression>) -> Option<String> {
        let (module, function) = (self.module, self.function);
        let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut typifier = Typifier::new();
        typifier.grow(expression, &function.expressions, &context).ok()?;
        let resolution = &typifier[expression];
        let pointee = resolution.inner_with(&module.types).pointer_base_type();
        Some(module.to_ctx().type_resolution_to_string(pointee.as_ref().unwrap_or(resolution)))
    }

    fn retell(&self, error: &FunctionError) -> Option<String> {
        let module = self.module;
        Some(match error {
            FunctionError::Expression { source, .. } => self.retell_expression(source)?,
            FunctionError::InvalidStoreTypes { pointer, value } => {
                let (place, value) = (self.type_of(*pointer)?, self.type_of(*value)?);
                let mend = if place.starts_with("atomic") { USE_ATOMICS } else { CONVERT };
                format!("A value of type `{value}` cannot be stored where the type is `{place}`. {mend}")
            }
            FunctionError::InvalidStorePointer(pointer) => {
                let place = self.source.quote(self.function.expressions.get_span(*pointer));
                format!(
                    "{} is read-only. A buffer that a kernel writes is a `var<storage, read_write>`.",
                    place.as_deref().unwrap_or("This")
                )
            }
            FunctionError::InvalidIfType(condition) => {
                format!("A condition must be a `bool`, but this one is `{}`.", self.type_of(*condition)?)
            }
            FunctionError::InvalidReturnType { expression, expected_ty } => {
                let name = self.function.name.as_deref()?;
                match (expression, expected_ty.map(|ty| type_name(module, ty))) {
                    (_, None) => format!("`{name}` has no return type, so it cannot return a value."),
                    (None, Some(wanted)) => format!("`{name}` must return a `{wanted}` on every path."),
                    (Some(value), Some(wanted)) => {
                        format!("`{name}` must return `{wanted}`, but this is `{}`.", self.type_of(*value)?)
                    }
                }
            }
            FunctionError::MissingCapability(_) => "Browsers do not have this function.".into(),
            FunctionError::InvalidCall { function, error } => {
                let name = module.functions[*function].name.as_deref()?;
                match *error {
                    CallError::ArgumentCount { required, seen } => argument_count(name, required, seen),
                    CallError::ArgumentType { index, required, .. } => {
                        argument_type(module, name, index, required)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn retell_expression(&self, error: &ExpressionError) -> Option<String> {
        let name = |inner| inner_name(self.module, inner);
        Some(match error {
            ExpressionError::InvalidBinaryOperandTypes { op, lhs_expr, rhs_expr, .. } => {
                let (left, right) = (self.type_of(*lhs_expr)?, self.type_of(*rhs_expr)?);
                let mend = if left.starts_with("atomic") || right.starts_with("atomic") {
                    USE_ATOMICS
                } else if matches!(op, BinaryOperator::ShiftLeft | BinaryOperator::ShiftRight) {
                    "It shifts an integer by a `u32`."
                } else if left == right {
                    ""
                } else {
                    CONVERT
                };
                format!("There is no `{}` for `{left}` and `{right}`. {mend}", symbol(*op)).trim_end().into()
            }
            ExpressionError::InvalidUnaryOperandType(_, operand) => {
                format!("This operator does not apply to `{}`.", self.type_of(*operand)?)
            }
            ExpressionError::InvalidIndexType(index) => {
                format!("An index must be `i32` or `u32`, but this one is `{}`.", self.type_of(*index)?)
            }
            ExpressionError::ShiftAmountTooLarge { .. } => "A shift by a constant must be below 32.".into(),
            ExpressionError::NegativeIndex(_) => "This index is negative.".into(),
            ExpressionError::IndexOutOfBounds(base, index) => {
                format!("Index {index} is out of bounds for `{}`.", self.type_of(*base)?)
            }
            ExpressionError::SelectValuesTypeMismatch { accept, reject } => {
                format!("`select` chooses between `{}` and `{}`. {CONVERT}", name(reject), name(accept))
            }
            ExpressionError::SelectConditionNotABool { actual } => {
                format!("The last argument of `select` is its condition, but this one is `{}`.", name(actual))
            }
            _ => return None,
        })
    }
}

const USE_ATOMICS: &str = "Use `atomicLoad`, `atomicStore`, `atomicAdd` and their like.";
const CONVERT: &str = "WGSL converts nothing by itself: write `f32(x)`, `i32(x)` or `u32(x)`.";

fn symbol(operator: BinaryOperator) -> &'static str {
    use BinaryOperator::*;
    match operator {
        Add => "+",
        Subtract => "-",
        Multiply => "*",
        Divide => "/",
        Modulo => "%",
        Equal => "==",
        NotEqual => "!=",
        Less => "<",
        LessEqual => "<=",
        Greater => ">",
        GreaterEqual => ">=",
        And => "&",
        ExclusiveOr => "^",
        InclusiveOr => "|",
        LogicalAnd => "&&",
        LogicalOr => "||",
        ShiftLeft => "<<",
        ShiftRight => ">>",
    }
}
