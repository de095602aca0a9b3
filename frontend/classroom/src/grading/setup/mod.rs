//! Writing an assignment.

mod items;
mod rules;

use warpschool_classroom_api::{AssignmentChange, AssignmentSettings, AssignmentSetup};

use self::items::{Choices, Items};
use self::rules::Rules;
use super::{assignment_link, page_under};
use crate::shell::*;

const WEEK_MS: i64 = 7 * 86_400_000;

pub fn new() -> AnyView {
    load_with(Choices::load, |choices, _| {
        let now = js_sys::Date::now() as i64;
        let next_week = clock_reading(now + WEEK_MS);
        let settings = AssignmentSettings {
            opens: clock_reading(now),
            due: format!("{}T23:59", next_week.split('T').next().unwrap_or_default()),
            ..AssignmentSettings::default()
        };
        let form = editor(None, settings, Items::new(choices, None));
        page_under(("Assignments", &course_link("assignments")), "New assignment", Vec::new(), vec![form])
    })
}

pub fn edit(id: &str) -> AnyView {
    let address = StoredValue::new(settings_address(id));
    let fetch = move || async move { Ok((Choices::load().await?, api::get(&address.get_value()).await?)) };
    load_with(fetch, |(choices, setup): (Choices, AssignmentSetup), _| {
        let items = Items::new(choices, Some(&setup));
        let form = editor(Some((setup.id.clone(), setup.revision)), setup.settings.clone(), items);
        page_under(
            (&setup.settings.title, &assignment_link(&setup.id)),
            "Edit the assignment",
            Vec::new(),
            vec![form],
        )
    })
}

fn settings_address(id: &str) -> String {
    course_api(&format!("assignments/{id}/settings"))
}

/// `saved` is the id and the revision of an assignment that exists.
fn editor(saved: Option<(String, u32)>, first: AssignmentSettings, items: Items) -> AnyView {
    let rules = Rules::new(&first);
    let [title, instructions, opens, due] =
        [first.title, first.instructions, first.opens, first.due].map(RwSignal::new);
    let is_published = RwSignal::new(first.is_published);
    let settings = move || AssignmentSettings {
        title: title.get(),
        instructions: instructions.get(),
        is_published: is_published.get(),
        opens: opens.get(),
        due: due.get(),
        closes: rules.closes(),
        rules: rules.read(),
        items: items.read(),
    };
    let unchanged = settings();
    warn_before_leaving(move || settings() != unchanged);
    let about = vec![
        text("Title", title).required().view(),
        textarea("Instructions", instructions)
            .hint("Plain text. Students see it once the assignment opens.")
            .view(),
    ];
    let times = vec![
        note(&format!("On the course's clock: {}.", course().time_zone)),
        fields_row(vec![
            date_time("Opens", opens).required().view(),
            date_time("Due", due).required().view(),
        ]),
        rules.timing(),
    ];
    let parts = vec![
        card("About", about),
        items.view(),
        card("Times", times),
        card("Attempts and feedback", vec![rules.attempts()]),
        checkbox("Published", is_published).hint("Students see only published assignments.").view(),
    ];
    let saved = StoredValue::new(saved);
    form("Save the assignment", parts, move || async move {
        let settings = untrack(settings);
        items.check()?;
        let setup: AssignmentSetup = match saved.get_value() {
            None => api::post(&course_api("assignments"), &settings).await?,
            Some((id, revision)) => change(&id, AssignmentChange { revision, settings }, saved).await?,
        };
        announce("The assignment is saved.");
        go(&assignment_link(&setup.id));
        Ok(())
    })
}

/// After a conflict the form keeps what was typed, and saving again replaces the other's change knowingly.
async fn change(
    id: &str,
    change: AssignmentChange,
    saved: StoredValue<Option<(String, u32)>>,
) -> Result<AssignmentSetup, Failure> {
    let error = match api::put(&settings_address(id), &change).await {
        Err(error) if error.code() == Some(ErrorCode::Conflict) => error,
        reply => return Ok(reply?),
    };
    let latest: AssignmentSetup = api::get(&settings_address(id)).await?;
    if latest.revision == change.revision {
        return Err(error.into());
    }
    saved.set_value(Some((latest.id, latest.revision)));
    Err("Someone else changed this assignment meanwhile, so yours is not saved. Look at theirs in another tab, \
         or save again to replace it."
        .into())
}
