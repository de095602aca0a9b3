//! A course's title, clock and sections, and what becomes of it after the term.

use warpschool_classroom_api::{CourseCopy, CourseEntry, CourseSettings, Rename, Section, Switch};

use crate::shell::{self, *};

const DAY_MILLISECONDS: f64 = 24.0 * 3600.0 * 1000.0;

pub fn page() -> AnyView {
    let view_as_student = button("View as a student").runs(|| async {
        api::put::<()>(&course_api("student-view"), &Switch { on: true }).await?;
        _ = location().assign(&course_link(""));
        Ok(())
    });
    let lms = button("LMS").leads_to(&course_link("settings/lms"));
    shell::page("Settings", vec![lms, view_as_student], vec![basics(), sections(), next_term(), archive()])
}

fn basics() -> AnyView {
    let course = untrack(course);
    let (title, zone) = (RwSignal::new(course.title), RwSignal::new(course.time_zone));
    let save = form("Save", super::settings_fields(title, zone), move || async move {
        api::put::<()>(
            &course_api(""),
            &CourseSettings { title: title.get_untracked(), time_zone: zone.get_untracked() },
        )
        .await?;
        announce("Saved.");
        reload_course();
        Ok(())
    });
    card("Course", vec![save, note("Another time zone moves no deadline: each stays at the same instant.")])
}

fn sections() -> AnyView {
    let name = RwSignal::<String>::default();
    let add =
        form("Add the section", vec![text("New section", name).required().view()], move || async move {
            api::post::<Section>(&course_api("sections"), &Rename { name: name.get_untracked() }).await?;
            name.set(String::new());
            reload_course();
            Ok(())
        });
    let list = || match course().sections {
        sections if sections.is_empty() => {
            note("Sections limit whom a TA sees, and can have their own deadlines. A roster can bring them.")
        }
        sections => afresh(table(
            "Sections",
            &["Section", "Actions"],
            sections.into_iter().map(section_row).collect(),
        )),
    };
    card("Sections", vec![list.into_any(), add])
}

fn section_row(section: Section) -> Vec<AnyView> {
    let address = StoredValue::new(course_api(&format!("sections/{}", section.id)));
    let name = RwSignal::new(section.name.clone());
    let rename = button("Rename").quiet().named(&format!("Rename {}", section.name)).opens(
        "Rename the section",
        move |_| {
            form("Rename", vec![text("Name", name).required().view()], move || async move {
                api::put::<()>(&address.get_value(), &Rename { name: name.get_untracked() }).await?;
                reload_course();
                Ok(())
            })
        },
    );
    let remove = button("Remove").quiet().named(&format!("Remove {}", section.name));
    let remove = remove.confirms(
        "Remove this section, and the extensions that were given to it?",
        move || async move {
            api::delete::<()>(&address.get_value()).await?;
            reload_course();
            Ok(())
        },
    );
    vec![section.name.into_any(), actions(vec![rename, remove])]
}

fn next_term() -> AnyView {
    let [title, old, new] = [(); 3].map(|()| RwSignal::<String>::default());
    // A date with no time is read as UTC, where all days are as long.
    let days = Memo::new(move |_| {
        let days = (js_sys::Date::parse(&new.read()) - js_sys::Date::parse(&old.read())) / DAY_MILLISECONDS;
        days.is_finite().then_some(days.round() as i32)
    });
    let effect = move || {
        let days = days.get()?;
        let weekdays = if days % 7 == 0 { "the same weekday" } else { "another weekday" };
        Some(note(&format!("Each date moves by {days} days, to {weekdays}, at the same time on the clock.")))
    };
    let fields = vec![
        text("Title of the copy", title).required().view(),
        fields_row(vec![
            text("This term's first day", old).kind("date").required().view(),
            text("Next term's first day", new).kind("date").required().view(),
        ]),
        effect.into_any(),
    ];
    let copy = form("Copy the course", fields, move || async move {
        let copy = CourseCopy {
            title: title.get_untracked(),
            shift_days: days.get_untracked().ok_or("Give both days.")?,
        };
        let copy: CourseEntry = api::post(&course_api("copies"), &copy).await?;
        announce("This is the copy.");
        go(&format!("/courses/{}/assignments", copy.id));
        Ok(())
    });
    card(
        "Next term",
        vec![note("A copy has the sections, exercises, lessons and assignments, and nobody but you."), copy],
    )
}

fn archive() -> AnyView {
    let on = !untrack(course).is_archived;
    let switch =
        button(if on { "Archive the course" } else { "Bring the course back" }).runs(move || async move {
            api::put::<()>(&course_api("archived"), &Switch { on }).await?;
            reload_course();
            Ok(())
        });
    card(
        "Archive",
        vec![
            note("Its people can still read an archived course. Nobody can join, submit or mark."),
            actions(vec![switch]),
        ],
    )
}
