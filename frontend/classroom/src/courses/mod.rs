//! Courses: the list of one's own, and each one's people and settings.

pub mod lms;
pub mod people;
pub mod roster;
pub mod settings;

use warpschool_classroom_api::{Account, CourseEntry, CourseSettings};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::shell::{self, *};

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    /// The reader's own comes first.
    #[wasm_bindgen(js_name = timeZones)]
    fn time_zones() -> Vec<String>;
}

pub fn page(account: Account) -> AnyView {
    let may_teach = account.may_teach;
    let buttons = [
        account.is_administrator.then(|| button("Administration").leads_to("/administration")),
        Some(button("Join with a code").leads_to("/join")),
        may_teach.then(|| button("New course").icon("add").primary().opens("New course", |_| new_course())),
    ];
    let list = load("/api/courses".into(), move |courses: Vec<CourseEntry>, _| match courses.is_empty() {
        true if may_teach => empty(
            "No courses yet",
            "Press New course. Then import your class list, and write or assign an exercise.",
        ),
        true => empty("No courses yet", "Join one with the code that your instructor gave you."),
        false => {
            view! { <ul class="course-list">{courses.into_iter().map(entry).collect_view()}</ul> }.into_any()
        }
    });
    shell::page("Your courses", buttons.into_iter().flatten().collect(), vec![list])
}

fn entry(course: CourseEntry) -> AnyView {
    let role = course.role.map(|role| tag(Tone::Plain, role.title()));
    let archived = course.is_archived.then(|| tag(Tone::Warning, "Archived"));
    view! { <li><a href=format!("/courses/{}", course.id)>{course.title}</a><div class="tags">{role}{archived}</div></li> }.into_any()
}

pub fn settings_fields(title: RwSignal<String>, zone: RwSignal<String>) -> Vec<AnyView> {
    let mut zones = time_zones();
    match zone.get_untracked() {
        chosen if chosen.is_empty() => zone.set(zones.first().cloned().unwrap_or_default()),
        chosen if !zones.contains(&chosen) => zones.insert(0, chosen),
        _ => {}
    }
    let zones = zones.into_iter().map(|zone| (zone.clone(), zone.replace('_', " "))).collect();
    vec![
        text("Title", title).required().view(),
        select("Time zone", zone, zones).hint("Deadlines are typed and shown on this clock.").view(),
    ]
}

fn new_course() -> AnyView {
    let (title, zone) = (RwSignal::default(), RwSignal::default());
    form("Create the course", settings_fields(title, zone), move || async move {
        let settings = CourseSettings { title: title.get_untracked(), time_zone: zone.get_untracked() };
        let course: CourseEntry = api::post("/api/courses", &settings).await?;
        go(&format!("/courses/{}/people", course.id));
        Ok(())
    })
}

/// The buttons that export and erase the person at this address.
pub fn personal_data(address: String, question: &str, reload: Reload) -> AnyView {
    let export = button("Export their data").icon("download").downloads(&format!("{address}/export"));
    let address = StoredValue::new(format!("{address}/erasure"));
    let erase = button("Erase").danger().confirms(question, move || async move {
        api::post::<()>(&address.get_value(), &()).await?;
        announce("Erased.");
        reload.now();
        Ok(())
    });
    group("personal-data", vec![actions(vec![export, erase])])
}
