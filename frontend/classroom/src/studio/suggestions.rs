//! A tolerance and budgets from the model solution. The change is shown before it is made.

use std::collections::HashMap;

use warpschool_classroom_api::{ExerciseSuggestions, FileChange, FileEdit};
use warpschool_kit::editor::Place;

use super::desk::Desk;
use super::editor::problem_list;
use crate::shell::*;

pub fn opener(desk: Desk, go_to: Callback<Place>) -> AnyView {
    const NAME: &str = "Suggest tolerance and budgets";
    button(NAME).icon("hint").opens(NAME, move |close| {
        let (task, reply) = (Task::new(), RwSignal::new(None));
        task.run(async move {
            desk.saved().await?;
            reply.set(Some(api::post(&desk.address("/suggestions"), &()).await?));
            Ok(())
        });
        let leave_for = Callback::new(move |place| {
            close.run(());
            go_to.run(place);
        });
        let waiting = move || {
            task.is_busy().then(|| view! { <p class="busy-line">{icon("busy")}"Measuring the solution…"</p> })
        };
        let shown = move || reply.get().map(|reply| untrack(|| suggested(desk, reply, leave_for)));
        view! { <div aria-live="polite">{waiting}{task.problem()}{shown}</div> }.into_any()
    })
}

fn suggested(desk: Desk, reply: ExerciseSuggestions, leave_for: Callback<Place>) -> AnyView {
    if !reply.problems.is_empty() {
        return group(
            "form",
            vec![paragraph("The solution could not be measured."), problem_list(reply.problems, leave_for)],
        );
    }
    let Some(FileEdit { path, base, change: FileChange::Write(new) }) = reply.edit else {
        return notice(
            Tone::Passed,
            "There is nothing to suggest: the tolerance and the budgets fit the solution.",
        );
    };
    let old = desk.text(&path).unwrap_or_default();
    let line = old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count() as u32 + 1;
    let changes = reply.changes.iter().map(|change| view! { <li>{prose(change)}</li> }).collect_view();
    let parts = vec![view! { <ul>{changes}</ul> }.into_any(), difference(&old, &new)];
    form("Make this change", parts, move || {
        let is_current = desk.revision_of(&path) == base;
        if is_current {
            desk.edit(&path, new.clone());
            leave_for.run(Place { file: Some(path.clone()), line, column: 1 });
        }
        std::future::ready(
            is_current.then_some(()).ok_or_else(|| "The file has changed meanwhile. Ask again.".into()),
        )
    })
}

/// The lines that only one of the texts has, each with its number.
pub fn difference(old: &str, new: &str) -> AnyView {
    let only = |text: &str, other: &str, is_new: bool| {
        let mut spare = HashMap::<_, i32>::new();
        other.lines().for_each(|line| *spare.entry(line).or_default() += 1);
        let is_alone = |&(_, line): &(u32, &str)| {
            let left = spare.get_mut(line).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        };
        (1..)
            .zip(text.lines())
            .filter(is_alone)
            .map(|(number, line)| (number, is_new, line.to_owned()))
            .collect::<Vec<_>>()
    };
    let mut lines = [only(old, new, false), only(new, old, true)].concat();
    lines.sort();
    let line = |(number, is_new, line): (u32, bool, String)| {
        let (tone, sign) = if is_new { ("passed", '+') } else { ("failed", '−') };
        view! { <span data-tone=tone>{format!("{number:>3} {sign} {line}")}</span> }
    };
    view! { <pre class="output difference" tabindex="0">{lines.into_iter().map(line).collect_view()}</pre> }
        .into_any()
}
