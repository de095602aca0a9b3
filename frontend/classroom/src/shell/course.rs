//! The frame around a course's pages.

use leptos::prelude::*;
use warpschool_classroom_api::{Course, Switch};

use super::{Tone, afresh, api, button, load, notice_with, signed_in};
use crate::routes;

#[derive(Clone, Copy)]
struct Current(RwSignal<Course>);

pub(super) fn current() -> Option<Course> {
    use_context::<Current>().map(|current| current.0.get())
}

pub fn course() -> Course {
    current().expect("only a course's pages ask for it")
}

/// The address of one of the course's pages.
pub fn course_link(rest: &str) -> String {
    let id = untrack(course).id;
    if rest.is_empty() { format!("/courses/{id}") } else { format!("/courses/{id}/{rest}") }
}

pub fn course_api(rest: &str) -> String {
    format!("/api{}", course_link(rest))
}

pub fn reload_course() {
    let (Current(current), address) = (expect_context(), course_api(""));
    wasm_bindgen_futures::spawn_local(async move {
        if let Ok(course) = api::get(&address).await {
            current.try_set(course);
        }
    });
}

/// A view of a course's that stands outside its frame.
pub fn within_course(id: &str, view: impl Fn() -> AnyView + 'static) -> AnyView {
    load(format!("/api/courses/{id}"), move |course: Course, _| {
        provide_context(Current(RwSignal::new(course)));
        view()
    })
}

pub(super) fn frame(id: &str, segments: Memo<Vec<String>>) -> AnyView {
    signed_in(|_| load(format!("/api/courses/{id}"), move |course: Course, _| framed(course, segments)))
}

fn framed(first: Course, segments: Memo<Vec<String>>) -> AnyView {
    let id = first.id.clone();
    let current = RwSignal::new(first);
    provide_context(Current(current));
    let standing = Memo::new(move |_| current.with(|course| (course.role, course.is_archived)));
    let path = Memo::new(move |previous: Option<&Vec<String>>| match &segments.read()[..] {
        [first, own, rest @ ..] if first == "courses" && *own == id => rest.to_vec(),
        // The frame is about to go.
        _ => previous.cloned().unwrap_or_default(),
    });
    let tab = move |(name, first): (&'static str, &'static str)| {
        let is_current = move || path.read().first().map_or("", String::as_str) == first;
        view! { <a href=course_link(first) aria-current=move || is_current().then_some("page")>{name}</a> }
    };
    let page = move || {
        let (path, (role, _)) = (path.get(), standing.get());
        afresh(untrack(|| routes::in_course(&path.iter().map(String::as_str).collect::<Vec<_>>(), role)))
    };
    view! {
        <div class="course-bar">
            <a class="course-title" href=course_link("")>{move || current.read().title.clone()}</a>
            <nav aria-label="Course">{move || routes::tabs(standing.get().0).into_iter().map(tab).collect_view()}</nav>
        </div>
        <div class="course-banners">{move || banners(&current.get())}</div>
        {page}
    }
    .into_any()
}

fn banners(course: &Course) -> AnyView {
    let archived = course
        .is_archived
        .then(|| super::notice(Tone::Warning, "This course is archived. It can be read, and not changed."));
    let student_view = course.is_student_view.then(|| {
        let leave = button("Leave the student view").runs(|| async {
            api::put::<serde::de::IgnoredAny>(&course_api("student-view"), &Switch { on: false }).await?;
            _ = location().assign(&course_link(""));
            Ok(())
        });
        notice_with(Tone::Info, "You see this course as a student does.", leave)
    });
    (archived, student_view).into_any()
}
