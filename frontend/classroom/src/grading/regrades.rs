//! Grading an item's submissions again with another version of its exercise.

use std::time::Duration;

use serde::de::IgnoredAny;
use warpschool_classroom_api::{
    MarkingList, NewRegrade, Regrade, RegradeRow, RegradeState, Switch, exercise_of, hundredths,
};

use super::{is_live, item_link, marking_link, page_under, students, words};
use crate::shell::*;

const POLL: Duration = Duration::from_secs(1);

fn regrade_link(id: &str) -> String {
    course_link(&format!("assignments/regrades/{id}"))
}

fn state(state: RegradeState) -> AnyView {
    match state {
        RegradeState::Running => tag(Tone::Info, "Running"),
        RegradeState::Ready => tag(Tone::Warning, "Not applied"),
        RegradeState::Applied => tag(Tone::Passed, "Applied"),
        RegradeState::Undone => tag(Tone::Plain, "Undone"),
    }
}

fn title(regrade: &Regrade) -> String {
    format!("From {} to {}", words::version(&regrade.old_version), words::version(&regrade.new_version))
}

pub fn all(item: &str) -> AnyView {
    let (item, address) = (item.to_owned(), StoredValue::new(course_api(&format!("items/{item}/regrades"))));
    load(students::address(&item), move |list: MarkingList, _| {
        let exercise = StoredValue::new(exercise_of(&list.version).to_owned());
        let start = button("Regrade with the latest version").primary().disabled(!is_live()).runs(
            move || async move {
                let regrade: Regrade =
                    api::post(&address.get_value(), &NewRegrade { exercise: exercise.get_value() }).await?;
                go(&regrade_link(&regrade.id));
                Ok(())
            },
        );
        let about = format!(
            "Submissions are graded by {} of the exercise. To mend a case, change the exercise and publish it, then regrade. \
             No grade changes until you have seen old beside new and applied it. Manual marks stay as they are.",
            words::version(&list.version)
        );
        let earlier = load(address.get_value(), |regrades: Vec<Regrade>, _| {
            let cells = |it: &Regrade| {
                vec![link(&title(it), &regrade_link(&it.id)), time(it.asked.at), state(it.state)]
            };
            (!regrades.is_empty())
                .then(|| paged_table("Regrades", &["Regrade", "Started", "State"], regrades, title, cells))
                .into_any()
        });
        let parts = vec![card("A new regrade", vec![paragraph(&about), actions(vec![start])]), earlier];
        page_under((&list.title, &item_link(&item)), "Regrades", Vec::new(), parts)
    })
}

pub fn one(id: &str) -> AnyView {
    let address = StoredValue::new(course_api(&format!("regrades/{id}")));
    load(address.get_value(), move |regrade: Regrade, reload| {
        let (back, title) = (format!("{}/regrades", item_link(&regrade.item)), title(&regrade));
        let buttons = if is_live() { buttons(regrade.state, address, &back, reload) } else { Vec::new() };
        let mut parts = Vec::new();
        if regrade.our_faults > 0 {
            let count = counted(regrade.our_faults.into(), "submission");
            parts.push(notice(
                Tone::Warning,
                &format!("A fault of the server's left {count} without a new grade."),
            ));
        }
        match regrade.state {
            RegradeState::Running => parts.push(progress(&regrade, address, reload)),
            _ => parts.extend(comparison(regrade)),
        }
        page_under(("Regrades", &back), &title, buttons, parts)
    })
}

/// Only the bar is made anew until the regrade is done, so that the page's buttons keep their focus.
fn progress(first: &Regrade, address: StoredValue<String>, reload: Reload) -> AnyView {
    let (counts, task) = (RwSignal::new((first.done, first.total)), Task::new());
    every(POLL, move || {
        task.run(async move {
            let now: Regrade = api::get(&address.get_value()).await?;
            counts.set((now.done, now.total));
            if now.state != RegradeState::Running {
                reload.now();
            }
            Ok(())
        });
    });
    let bar = view! {
        <progress aria-label="Submissions regraded" value=move || counts.get().0.to_string() max=move || counts.get().1.to_string()></progress>
        <p>{move || format!("{} of {} submissions. ", counts.get().0, counts.get().1)}"Students' new submissions go first. You can leave this page."</p>
    };
    card("Running", vec![bar.into_any(), task.problem()])
}

fn buttons(state: RegradeState, address: StoredValue<String>, back: &str, reload: Reload) -> Vec<AnyView> {
    let switch = move |on: bool| async move {
        api::put::<IgnoredAny>(&format!("{}/applied", address.get_value()), &Switch { on }).await?;
        announce(if on { "The regrade is applied." } else { "The regrade is undone." });
        reload.now();
        Ok(())
    };
    if state == RegradeState::Applied {
        return vec![
            button("Undo")
                .icon("reset")
                .confirms("The old version and its grades will hold again.", move || switch(false)),
        ];
    }
    let back = StoredValue::new(back.to_owned());
    let discard = button("Discard").danger().confirms("No grade changes.", move || async move {
        api::delete::<IgnoredAny>(&address.get_value()).await?;
        go(&back.get_value());
        Ok(())
    });
    let apply = button("Apply").primary().disabled(state == RegradeState::Running);
    vec![
        discard,
        apply.confirms(
            "The new grades will hold, and students will work on the new version. It can be undone.",
            move || switch(true),
        ),
    ]
}

fn change(row: &RegradeRow) -> f64 {
    hundredths(row.new.points.unwrap_or_default() - row.old.points.unwrap_or_default())
}

fn comparison(Regrade { rows, item, state: now, .. }: Regrade) -> [AnyView; 2] {
    let count = |holds: fn(f64) -> bool| rows.iter().filter(|row| holds(change(row))).count();
    let summary = format!(
        "{} up, {} down, {} unchanged.",
        count(|by| by > 0.0),
        count(|by| by < 0.0),
        count(|by| by == 0.0)
    );
    let cells = move |row: &RegradeRow| {
        let change = match change(row) {
            0.0 => note("None"),
            by => tag(if by > 0.0 { Tone::Passed } else { Tone::Failed }, &format!("{by:+}")),
        };
        vec![
            link(&row.person.name, &marking_link(&item, &row.person.id)),
            words::grade(&row.old),
            words::grade(&row.new),
            change,
        ]
    };
    let list = match rows.is_empty() {
        true => empty("No submissions", "Applying it only changes the version that students work on."),
        false => paged_table(
            "Old and new grades",
            &["Student", "Old", "New", "Change"],
            rows,
            |row| row.person.name.clone(),
            cells,
        ),
    };
    [actions(vec![state(now), note(&summary)]), list]
}
