//! WGSL's uniformity analysis, which naga leaves out: barriers and subgroup functions may be called only
//! where the text of the program shows that all invocations get there together.

mod graph;
mod walk;

use naga::{BuiltIn, Span};

use self::graph::{Origin, Trail};
use super::Shader;
use super::dialect::Dialect;
use super::source::{Checked, Problem, Source};
use super::usage::Usage;

/// The invocations that must agree.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Workgroup,
    Subgroup,
}

impl Scope {
    fn agrees_on(self, built_in: BuiltIn) -> bool {
        match built_in {
            BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups | BuiltIn::SubgroupSize | BuiltIn::NumSubgroups => {
                true
            }
            BuiltIn::SubgroupId => self == Self::Subgroup,
            _ => false,
        }
    }
}

/// A call of a built-in function that needs uniformity.
#[derive(Clone, Copy)]
struct Demand {
    call: Span,
    /// It is an argument that must be uniform, not the control flow.
    of_argument: bool,
    /// A condition in a function that was called on the way, through which the demand came.
    condition: Option<Span>,
}

/// All that callers need to know of a function.
struct Summary {
    demands: Vec<(Origin, Demand)>,
    returned: Vec<Trail>,
    /// What each argument points to afterwards, where that is a function's variable.
    contents: Vec<Option<Vec<Trail>>>,
}

struct Analysis<'a> {
    shader: &'a Shader<'a>,
    dialect: &'a Dialect,
    scope: Scope,
    summaries: Vec<Summary>,
}

pub fn check(shader: &Shader, dialect: &Dialect) -> Checked<()> {
    let scopes = [Scope::Workgroup, Scope::Subgroup];
    for &scope in &scopes[..if dialect.has_subgroups { 2 } else { 1 }] {
        let mut analysis = Analysis { shader, dialect, scope, summaries: Vec::new() };
        for (handle, _) in shader.module.functions.iter() {
            let summary =
                walk::summarize(&analysis, shader.function(handle), &shader.usages[handle.index()])?;
            analysis.summaries.push(summary);
        }
        for (index, entry) in shader.module.entry_points.iter().enumerate() {
            walk::summarize(
                &analysis,
                shader.entry_point(index),
                &Usage::new(shader.module, &entry.function, &shader.usages)?,
            )?;
        }
    }
    Ok(())
}

impl Demand {
    fn failure(self, source: &Source, scope: Scope, cause: &str, condition: Option<Span>) -> Problem {
        let group = if scope == Scope::Workgroup { "workgroup" } else { "subgroup" };
        let call = source.quote(self.call).unwrap_or_else(|| "The call".into());
        let on_line = |span| source.line(span).map_or_else(String::new, |line| format!(" on line {line}"));
        let here = on_line(self.call);
        let mend = match scope {
            Scope::Workgroup => {
                "Let every invocation reach the barrier, and put the condition around the work alone."
            }
            Scope::Subgroup => {
                "Make the call in every invocation, and put the condition on the use of its result."
            }
        };
        let message = match condition.or(self.condition) {
            Some(condition) if !self.of_argument => format!(
                "{call}{here} must be reached by every invocation of a {group} or by none, but the \
                 condition{} depends on {cause}. {mend}",
                on_line(condition)
            ),
            _ => format!(
                "{call}{here} needs the same argument in every invocation of a {group}, but it depends on {cause}."
            ),
        };
        Problem { span: self.call, message }
    }
}
