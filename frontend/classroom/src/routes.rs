//! Which page each address shows. A path comes as its segments.

use warpschool_classroom_api::Role;

use crate::shell::*;
use crate::{accounts, courses, studio};

/// All that is outside a course.
pub fn site(path: &[&str]) -> AnyView {
    match path {
        ["sign-in"] => accounts::sign_in::page(),
        ["welcome"] => accounts::welcome::page(),
        ["arrival"] => accounts::arrival::page(),
        ["join"] => accounts::join::page(""),
        ["join", code] => accounts::join::page(code),
        ["account"] => signed_in(accounts::own::page),
        ["administration"] => signed_in(accounts::administration::page),
        ["administration", "lms"] => signed_in(accounts::platforms::page),
        ["administration", "queue"] => signed_in(accounts::queue::page),
        ["courses"] => signed_in(courses::page),
        _ => not_found("No page has this address."),
    }
}

/// What follows `/courses/ID`.
pub fn in_course(path: &[&str], role: Role) -> AnyView {
    let (is_staff, is_instructor) = (role.is_staff(), role == Role::Instructor);
    match path {
        ["people"] if is_staff => courses::people::page(),
        ["people", "import"] if is_instructor => courses::roster::page(),
        ["people", "lms"] if is_instructor => courses::roster::from_lms(),
        ["settings", "lms"] if is_instructor => courses::lms::page(),
        ["settings"] if is_instructor => courses::settings::page(),
        [] => studio::lessons::page(),
        ["lessons", id] if is_instructor => studio::lesson_form::page(id),
        ["exercises"] if is_instructor => studio::exercises::page(),
        ["exercises", id] if is_instructor => studio::editor::page(id),
        _ => crate::grading::route(path, role)
            .unwrap_or_else(|| not_found("This course has no such page for you.")),
    }
}

/// The course's tabs, each with the first segment of its pages.
pub fn tabs(role: Role) -> Vec<(&'static str, &'static str)> {
    let all = [
        ("Lessons", "", true),
        ("Assignments", "assignments", true),
        ("Grades", "grades", !role.is_staff()),
        ("Gradebook", "gradebook", role.is_staff()),
        ("Class", "class", role.is_staff()),
        ("Exercises", "exercises", role == Role::Instructor),
        ("People", "people", role.is_staff()),
        ("Settings", "settings", role == Role::Instructor),
    ];
    all.into_iter().filter(|&(.., is_shown)| is_shown).map(|(name, path, _)| (name, path)).collect()
}
