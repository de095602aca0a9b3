//! Checks what an instructor typed for an assignment, and says what they should know of it.

use std::collections::HashSet;
use std::sync::Arc;

use axum::extract::State;
use warpschool_api::{Counters, DeviceKind, ExerciseEntry, ExerciseKind};
use warpschool_classroom_api::{
    AssignmentRules, AssignmentSettings, AssignmentSetup, Criterion, ItemSettings, Metric, Points, hundredths,
};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{Assignment, Item, ItemTerms, Syllabus};

use super::{prose, within};
use crate::server::capabilities::capabilities;
use crate::server::error::Error;
use crate::server::{App, library, text};
use crate::store::new_id;

pub const MAX_POINTS: f64 = 10_000.0;
pub const MAX_DAYS: u32 = 365;
pub const MAX_ATTEMPTS: u32 = 100;
const MAX_MINUTES: u32 = 7 * 24 * 60;
const MAX_ITEMS: usize = 50;
const MAX_CRITERIA: usize = 30;

/// `what` starts a sentence.
pub fn time(clock: &Clock, what: &str, text: &str) -> Result<i64, Error> {
    clock.read(text).map_err(|problem| Error::bad_request(&format!("{what} cannot be used. {problem}")))
}

/// What `old` becomes. It may freeze a built-in exercise, so hold no transaction.
pub async fn read(
    app: &Arc<App>,
    course: &str,
    clock: &Clock,
    old: &Assignment,
    settings: AssignmentSettings,
) -> Result<Assignment, Error> {
    let AssignmentSettings { title, instructions, is_published, opens, due, closes, rules, items } = settings;
    let closes = closes.filter(|closes| !closes.trim().is_empty());
    let mut new = Assignment {
        id: old.id.clone(),
        revision: old.revision + 1,
        title: text::line("The title", &title)?,
        instructions: prose("The text of the instructions", &instructions)?,
        is_published,
        is_released: old.is_released,
        opens: time(clock, "The opening time", &opens)?,
        due: time(clock, "The due time", &due)?,
        closes: closes.map(|closes| time(clock, "The closing time", &closes)).transpose()?,
        rules: check_rules(rules)?,
        items: Vec::new(),
    };
    if new.due <= new.opens {
        return Err(Error::bad_request("The due time must be after the opening time."));
    }
    if new.closes.is_some_and(|closes| closes < new.due) {
        return Err(Error::bad_request("The closing time must not be before the due time."));
    }
    new.closes = new.closes.filter(|&closes| closes > new.due);
    if new.closes.is_some() && rules.exam_minutes.is_some() {
        return Err(Error::bad_request("A timed exam takes no late work. Leave its closing time empty."));
    }
    within("The number of exercises", items.len(), usize::from(is_published), MAX_ITEMS)?;
    let mut unused: HashSet<_> = old.items.iter().map(|item| &item.id).collect();
    for item in items {
        if item.id.as_ref().is_some_and(|id| !unused.remove(id)) {
            return Err(Error::bad_request(
                "An item's id is not one of this assignment's. Give a new item none.",
            ));
        }
        new.items.push(read_item(app, course, old, item).await?);
    }
    Ok(new)
}

fn check_rules(rules: AssignmentRules) -> Result<AssignmentRules, Error> {
    within("The grace period's minutes", rules.grace_minutes, 0, MAX_MINUTES)?;
    within("The penalty's percentage", rules.penalty_per_day, 0.0, 100.0)?;
    within("The number of late days", rules.max_late_days, 0, MAX_DAYS)?;
    within("The number of attempts", rules.attempts.unwrap_or(1), 1, MAX_ATTEMPTS)?;
    within("The exam's minutes", rules.exam_minutes.unwrap_or(1), 1, MAX_MINUTES)?;
    Ok(rules)
}

fn points(value: f64) -> Result<f64, Error> {
    within("Points", value, 0.0, MAX_POINTS).map(hundredths)
}

async fn read_item(
    app: &Arc<App>,
    course: &str,
    old: &Assignment,
    item: ItemSettings,
) -> Result<Item, Error> {
    let version = library::freeze(app, course, &item.exercise).await?;
    // A leaderboard's GPU may be away, which must not keep a due time from moving.
    let keeps_metric =
        old.items.iter().any(|it| it.version == version.key && it.terms.leaderboard == item.leaderboard);
    let exercise = version.entry;
    if let Some(other) = item.languages.iter().find(|it| !exercise.languages.contains(it)) {
        return Err(Error::bad_request(&format!("\"{}\" cannot be answered in {other}.", exercise.title)));
    }
    let mut languages = exercise.languages.clone();
    languages.retain(|it| item.languages.is_empty() || item.languages.contains(it));
    within("The number of a rubric's lines", item.rubric.len(), 0, MAX_CRITERIA)?;
    let mut rubric = Vec::<Criterion>::new();
    for Criterion { id, title, points: worth } in item.rubric {
        let is_new = id.is_empty() || rubric.iter().any(|it| it.id == id);
        let id = if is_new { new_id() } else { text::line("A criterion's id", &id)? };
        rubric.push(Criterion { id, title: text::line("A rubric's line", &title)?, points: points(worth)? });
    }
    if !keeps_metric && let Some(metric) = &item.leaderboard {
        check_metric(app, &exercise, metric).await?;
    }
    let Points { correctness, findings, budgets } = item.points;
    let points =
        Points { correctness: points(correctness)?, findings: points(findings)?, budgets: points(budgets)? };
    let terms = ItemTerms { languages, points, rubric, leaderboard: item.leaderboard };
    Ok(Item { id: item.id.unwrap_or_else(new_id), version: version.key, exercise, terms })
}

async fn check_metric(app: &Arc<App>, exercise: &ExerciseEntry, metric: &Metric) -> Result<(), Error> {
    let refusal = match metric {
        Metric::Counter { name } if !Counters::NAMES.contains(&name.as_str()) => {
            format!("There is no such counter. Choose one of {}.", Counters::NAMES.join(", "))
        }
        Metric::MeasuredTime { .. } if exercise.kind == ExerciseKind::Program => {
            "A program's own host code could bend a measured time. Rank it by modelled time.".into()
        }
        Metric::MeasuredTime { device } => {
            let devices = capabilities(State(app.clone())).await?.0.devices.into_values();
            let gpus: Vec<_> = devices.filter(|it| it.kind == DeviceKind::Gpu).map(|it| it.name).collect();
            match &gpus[..] {
                _ if gpus.contains(device) => return Ok(()),
                [] => "This server has no GPU to measure on. Rank by a counter or by modelled time.".into(),
                _ => format!("This server has no such GPU. It has: {}.", gpus.join("; ")),
            }
        }
        Metric::Counter { .. } | Metric::ModelledTime => return Ok(()),
    };
    Err(Error::bad_request(&refusal))
}

pub fn setup(app: &App, syllabus: &Syllabus, assignment: &Assignment) -> AssignmentSetup {
    let local = |at| syllabus.clock.moment(at).local;
    let item = |Item { id, version, terms, .. }: &Item| {
        let ItemTerms { languages, points, rubric, leaderboard } = terms.clone();
        ItemSettings {
            id: Some(id.clone()),
            exercise: version.clone(),
            languages,
            points,
            rubric,
            leaderboard,
        }
    };
    AssignmentSetup {
        id: assignment.id.clone(),
        revision: assignment.revision,
        settings: AssignmentSettings {
            title: assignment.title.clone(),
            instructions: assignment.instructions.clone(),
            is_published: assignment.is_published,
            opens: local(assignment.opens),
            due: local(assignment.due),
            closes: assignment.closes.map(local),
            rules: assignment.rules,
            items: assignment.items.iter().map(item).collect(),
        },
        exercises: assignment.items.iter().map(|item| item.exercise.clone()).collect(),
        is_released: assignment.is_released,
        warnings: warnings(app, syllabus, assignment),
    }
}

fn warnings(app: &App, syllabus: &Syllabus, assignment: &Assignment) -> Vec<String> {
    let exercises = assignment.items.iter().map(|item| &item.exercise);
    let built_in: Vec<_> =
        exercises.filter(|it| app.course.get(&it.id).is_some()).map(|it| &*it.title).collect();
    let (rules, mut warnings) = (&assignment.rules, Vec::new());
    if !built_in.is_empty() {
        warnings.push(format!(
            "The solutions and hidden cases of built-in exercises are public, in Warpschool's source: {}. This \
             server withholds their explanations meanwhile. Where a grade matters, fork the exercise and change it.",
            built_in.join(", ")
        ));
    }
    if assignment.closes.is_none() && (rules.max_late_days > 0 || rules.penalty_per_day > 0.0) {
        warnings.push(
            "With no closing time, late work is refused, so late days and the penalty never apply.".into(),
        );
    } else if rules.max_late_days > 0 && syllabus.late_days == 0 {
        warnings.push("The course gives its students no late days, so they have none to spend here.".into());
    }
    warnings
}
