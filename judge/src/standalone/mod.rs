//! Writes an answer as one source file that needs nothing of Warpschool's: the answer, a `main` that does what the
//! host does in the first visible case, and that case's inputs and expected values.

mod data;
mod statements;

use warpschool_api::{ExerciseKind, Language};

use crate::execute::record::{IdleDevice, reads_back, record};
use crate::execute::script::Step;
use crate::{CasePlan, Device, DeviceError, Plan, Prepared};
use data::Data;
use statements::Writer;

const GIVEN_HEADING: &str =
    "\n// The exercise's own routines. Here they take real time.\n#define cpu_work(...)\n";

/// The program's text, or why there is none. Only a script that reads values back needs `device`, which holds
/// the compiled answer.
pub async fn standalone(
    prepared: &Prepared,
    language: Language,
    source: &str,
    device: Option<impl Device>,
) -> Result<String, String> {
    let (template, answer) = match language {
        Language::Cuda => match &*prepared.plan.given {
            "" => (include_str!("program.cu"), source.to_owned()),
            given => (include_str!("program.cu"), [source, GIVEN_HEADING, given].concat()),
        },
        Language::OpenCl => {
            let line = |line| format!("    {},\n", c_string(&format!("{line}\n")));
            (include_str!("program.c"), source.lines().chain([""]).map(line).collect())
        }
        Language::Wgsl => return Err("WGSL has no stand-alone program.".into()),
    };
    let index = prepared.cases.iter().position(|each| !each.case.hidden && !each.case.large);
    let index = index.ok_or("The exercise has no visible case.")?;
    let plan = prepared.plan.for_answer(source);
    let case = &plan.cases[index];
    let writer = Writer { plan: &plan, case, language };
    let work = match prepared.exercise.kind() {
        ExerciseKind::Program => writer.call(),
        _ => writer.steps(&steps(&plan, case, device).await?),
    };
    let data = Data::new(prepared, index);
    let main = [data.making, work, data.checking].map(|lines| indented(&lines)).join("\n");
    // Such a line counts only as the first.
    let flags = source.lines().next().filter(|line| line.starts_with("// nvcc:"));

    let part = |name| match name {
        "FLAGS" => flags.map(|line| format!("{line}\n")).unwrap_or_default(),
        "ID" => prepared.exercise.id().into(),
        "CASE" => c_string(prepared.cases[index].case.name.get_ref()),
        "ANSWER" => answer.trim_end().into(),
        "BUFFERS" => include_str!("buffers.h").trim_end().into(),
        "DECLARATIONS" => data.declarations.clone(),
        "MAIN" => main.clone(),
        "DATA" => data.definitions.clone(),
        _ => unreachable!("the templates name no other part"),
    };
    let pieces = template.split('$').enumerate();
    Ok(pieces.map(|(place, piece)| if place % 2 == 0 { piece.into() } else { part(piece) }).collect())
}

async fn steps(plan: &Plan, case: &CasePlan, device: Option<impl Device>) -> Result<Vec<Step>, String> {
    const MUST_RUN: &str = "This host script decides from what the kernels compute, so they must run first";
    let (steps, run) = match (reads_back(plan, case).map_err(explain)?, device) {
        (false, _) => record(plan, case, &mut IdleDevice).await,
        (true, Some(mut device)) => record(plan, case, &mut device).await,
        (true, None) => return Err(format!("{MUST_RUN}. That takes code that compiles, and a server.")),
    }
    .map_err(explain)?;
    match run.findings.iter().rfind(|finding| finding.is_error()) {
        Some(finding) if run.buffers.is_empty() => {
            Err(format!("{MUST_RUN}, to their end. {}", finding.message))
        }
        _ => Ok(steps),
    }
}

fn explain(error: DeviceError) -> String {
    match error {
        DeviceError::Rejected(diagnostics) => {
            diagnostics.into_iter().map(|each| each.message).collect::<Vec<_>>().join(" ")
        }
        DeviceError::Fault(why) | DeviceError::Unavailable(why) => why,
    }
}

fn indented(lines: &[String]) -> String {
    lines.iter().map(|line| format!("    {line}\n")).collect()
}

fn c_string(text: &str) -> String {
    let escaped = text.chars().map(|each| match each {
        '"' | '\\' => format!("\\{each}"),
        '\n' => "\\n".into(),
        _ if each.is_ascii_control() => format!("\\{:03o}", each as u32),
        _ => each.into(),
    });
    // Two question marks may start a trigraph.
    format!("\"{}\"", escaped.collect::<String>().replace("??", "?\\?").replace("??", "?\\?"))
}
