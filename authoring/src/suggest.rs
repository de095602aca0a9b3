//! Tolerances and budgets that follow from the model solutions, as an edit of `exercise.toml`.

use std::collections::BTreeMap;

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, value};
use warpschool_api::{CaseReport, ExerciseKind};
use warpschool_judge::{Execution, Prepared};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::Cancel;

use crate::folder::{DEFINITION_FILE, find};
use crate::judging::EVERY_CASE;
use crate::load::run_solution;
use crate::{Content, Files, LoadError, Problem, text};

/// A right answer that adds in another order, or runs on hardware, may err this much more than the solution.
const HEADROOM: f64 = 10.0;
/// About eight units in the last place of an `f32`.
const LEAST_SHARE: f64 = 1e-6;
/// An error beyond this share is no rounding.
const WRONG_SHARE: f64 = 1e-2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suggestions {
    /// A sentence for each. There are none where the file is as it would be suggested.
    pub changes: Vec<String>,
    pub file: String,
    /// The whole file with the changes made, and its comments kept.
    pub text: String,
}

/// A result's largest errors, over all cases and languages.
#[derive(Default)]
struct Errors {
    absolute: f64,
    share: f64,
    magnitude: f64,
}

struct Budget {
    name: &'static str,
    count: &'static str,
    at_most: &'static str,
    advice: &'static str,
    /// Whether a solution's case gives reason to have it.
    applies: fn(&CaseReport) -> bool,
}

const BUDGETS: [Budget; 6] = [
    Budget {
        name: "Sectors loaded",
        count: "global_load_sectors",
        at_most: "1.25 * solution",
        advice: "Let neighbouring threads read neighbouring elements, and read each as seldom as you can.",
        applies: |case| case.counters.global_load_sectors > 0,
    },
    Budget {
        name: "Sectors stored",
        count: "global_store_sectors",
        at_most: "1.25 * solution",
        advice: "Let neighbouring threads write neighbouring elements, once each.",
        applies: |case| case.counters.global_store_sectors > 0,
    },
    Budget {
        name: "Bank conflicts",
        count: "shared_bank_conflicts",
        at_most: "1.25 * solution",
        advice: "Let the threads of a warp use different banks of shared memory.",
        applies: |case| case.counters.shared_load_requests > 0,
    },
    Budget {
        name: "Global atomics",
        count: "global_atomics",
        at_most: "1.25 * solution",
        advice: "Combine values within a block before adding them to global memory.",
        applies: |case| case.counters.global_atomics > 0,
    },
    Budget {
        name: "Warp instructions",
        count: "warp_instructions",
        at_most: "3 * solution",
        advice: "Share the work among all threads, and keep the threads of a warp on one path.",
        applies: |_| true,
    },
    Budget {
        name: "Bytes transferred",
        count: TRANSFERS,
        at_most: "1.25 * solution",
        advice: "Copy only what the other side needs, and only once.",
        applies: |case| case.traffic.downloaded_bytes > 0,
    },
];
const TRANSFERS: &str = "uploaded_bytes + downloaded_bytes";

/// `content` was loaded from `files`.
pub fn suggest(
    sandbox: &Sandbox,
    content: &Content,
    files: &Files,
    cancel: &Cancel,
) -> Result<Suggestions, LoadError> {
    let (mut errors, mut cases) = (BTreeMap::<String, Errors>::new(), Vec::new());
    for solution in content.marked_solutions() {
        let mut observe = |prepared: &Prepared, execution: &Execution| {
            for (buffer, error, magnitude) in prepared.errors(execution) {
                let worst = errors.entry(buffer.into()).or_default();
                worst.absolute = worst.absolute.max(error);
                // Where all is zero and right, this is NaN, which `max` passes over.
                worst.share = worst.share.max(error / magnitude);
                worst.magnitude = worst.magnitude.max(magnitude);
            }
        };
        cases.extend(run_solution(sandbox, content, solution, EVERY_CASE, cancel, &mut observe)?.cases);
    }

    let (file, mut document) = definition(files)?;
    let mut changes = Vec::new();
    for (buffer, errors) in &errors {
        changes.extend(
            tolerance(&mut document, buffer, errors).map_err(|problem| Problem::new(&file, None, problem))?,
        );
    }
    let student_transfers = content.entry().kind == ExerciseKind::Program
        || document.get("script").and_then(Item::as_str) == Some("student");
    for budget in BUDGETS.iter().filter(|budget| budget.count != TRANSFERS || student_transfers) {
        if cases.iter().any(budget.applies) {
            changes.extend(add_budget(&mut document, budget));
        }
    }
    Ok(Suggestions { changes, file, text: document.to_string() })
}

/// The file's own name, and the file.
pub(crate) fn definition(files: &Files) -> Result<(String, DocumentMut), Problem> {
    let error = |problem: &str| Problem::new(DEFINITION_FILE, None, problem);
    let (name, bytes) = find(files, DEFINITION_FILE).ok_or_else(|| error("the file is missing"))?;
    Ok((name.clone(), text(bytes).parse().map_err(|fault: toml_edit::TomlError| error(fault.message()))?))
}

/// The next of 1, 2 and 5 times a power of ten, as TOML.
fn rounded_up(bound: f64) -> Option<toml_edit::Value> {
    let power = bound.log10().floor() as i32;
    let steps =
        [(1, power), (2, power), (5, power), (1, power + 1)].map(|(digit, power)| format!("{digit}e{power}"));
    steps
        .iter()
        .filter_map(|step| step.parse().ok())
        .find(|step: &toml_edit::Value| step.as_float() >= Some(bound))
}

fn tolerance(document: &mut DocumentMut, buffer: &str, errors: &Errors) -> Result<Option<String>, String> {
    let Some(compare) = document["buffers"][buffer]
        .as_table_like_mut()
        .and_then(|it| it.get_mut("compare")?.as_table_like_mut())
    else {
        return Ok(None);
    };
    let Some((key, old)) = compare.iter_mut().next() else { return Ok(None) };
    let (error, scale) = match key.get() {
        "tolerance" => (errors.share, 1.0),
        "absolute" if errors.magnitude > 0.0 => (errors.absolute, errors.magnitude),
        _ => return Ok(None),
    };
    if error > WRONG_SHARE * scale {
        return Err(format!(
            "a solution and the reference disagree on `{buffer}` by more than rounding explains. Validate the \
             exercise to see where"
        ));
    }
    let (Some(old), Some(mut new)) =
        (old.as_value_mut(), rounded_up((HEADROOM * error).max(LEAST_SHARE * scale)))
    else {
        return Ok(None);
    };
    if old.as_float() == new.as_float() {
        return Ok(None);
    }
    let change =
        format!("Set the `{}` of `{buffer}` to {new}: the solutions err by at most {error:.1e}.", key.get());
    *new.decor_mut() = old.decor().clone();
    *old = new;
    Ok(Some(change))
}

/// Leaves alone what the author already counts.
fn add_budget(
    document: &mut DocumentMut,
    Budget { name, count, at_most, advice, .. }: &Budget,
) -> Option<String> {
    let budgets = document.entry("budgets").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let has = |key: &str, text: &str| {
        (0..)
            .map_while(|index: usize| budgets.get(index))
            .any(|it| it.get(key).and_then(Item::as_str) == Some(text))
    };
    if has("count", count) || has("name", name) {
        return None;
    }
    let keys = [("name", name), ("count", count), ("at_most", at_most), ("advice", advice)];
    let table: Table = keys.into_iter().map(|(key, text)| (key, value(*text))).collect();
    match budgets {
        Item::ArrayOfTables(tables) => tables.push(table),
        inline => inline.as_array_mut()?.push(table.into_inline_table()),
    }
    Some(format!("Add the budget \"{name}\": `{count}` at most `{at_most}`."))
}
