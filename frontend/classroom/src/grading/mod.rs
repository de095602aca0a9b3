//! Assignments, submissions, marking and grades.

mod assignment;
mod assignments;
mod audit;
mod class;
mod countdown;
mod extensions;
mod gradebook;
mod grades;
mod leaderboard;
mod lms;
mod regrades;
mod requests;
mod setup;
mod similarity;
mod status;
mod strip;
mod students;
mod words;
mod work;

use warpschool_classroom_api::Role;

use crate::shell::*;

/// The page at this path within a course, if it is one of grading's and this role may see it.
pub fn route(path: &[&str], role: Role) -> Option<AnyView> {
    let (is_staff, is_instructor) = (role.is_staff(), role == Role::Instructor);
    Some(match path {
        ["assignments"] => assignments::view(),
        ["assignments", "new"] if is_instructor => setup::new(),
        ["assignments", "requests"] if is_staff => requests::view(),
        ["assignments", "audit"] if is_staff => audit::view(),
        ["assignments", "submissions", id] => work::of_submission(id),
        ["assignments", "regrades", id] if is_instructor => regrades::one(id),
        ["assignments", "items", item] if is_staff => students::view(item),
        ["assignments", "items", item] => work::own(item),
        ["assignments", "items", item, "students", person] if is_staff => {
            work::of_student(item, person, None)
        }
        ["assignments", "items", item, "regrades"] if is_instructor => regrades::all(item),
        ["assignments", "items", item, "similarity"] if is_staff => similarity::view(item),
        ["assignments", "items", item, "leaderboard"] => leaderboard::view(item),
        ["assignments", id] => assignment::view(id),
        ["assignments", id, "edit"] if is_instructor => setup::edit(id),
        ["assignments", id, "extensions"] if is_staff => extensions::view(id),
        ["grades"] if !is_staff => grades::own(),
        ["gradebook"] if is_staff => gradebook::view(),
        ["gradebook", "lms"] if is_staff => lms::view(),
        ["gradebook", "students", person] if is_staff => grades::of_student(person),
        ["class"] if is_staff => class::view(),
        _ => return None,
    })
}

fn is_staff() -> bool {
    untrack(course).role.is_staff()
}

/// An archived course offers no changes.
fn is_live() -> bool {
    !untrack(course).is_archived
}

fn may_instruct() -> bool {
    untrack(course).role == Role::Instructor && is_live()
}

fn assignment_link(id: &str) -> String {
    course_link(&format!("assignments/{id}"))
}

fn item_link(item: &str) -> String {
    course_link(&format!("assignments/items/{item}"))
}

fn marking_link(item: &str, person: &str) -> String {
    format!("{}/students/{person}", item_link(item))
}

fn submission_link(id: &str) -> String {
    course_link(&format!("assignments/submissions/{id}"))
}

/// The exercise page, with Submit on it.
fn exercise_link(item: &warpschool_classroom_api::ItemEntry) -> String {
    use warpschool_kit::storage::{self, Key};
    let usual = storage::load(Key::Language).filter(|usual| item.languages.contains(usual));
    let language = usual.or(item.languages.first().copied()).map_or("", |language| language.id());
    format!("/exercises/{}?language={language}&course={}&item={}", item.version, untrack(course).id, item.id)
}

/// A page under a link to the one that it belongs to.
fn page_under(parent: (&str, &str), title: &str, buttons: Vec<AnyView>, parts: Vec<AnyView>) -> AnyView {
    under(parent, page(title, buttons, parts))
}

fn under((name, address): (&str, &str), page: AnyView) -> AnyView {
    view! { <p class="way-back"><a href=address.to_owned()>{icon("back")}{name.to_owned()}</a></p>{page} }
        .into_any()
}
