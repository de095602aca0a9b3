//! Assignments, submissions, marks and the gradebook. The rules are `warpschool_classroom_rules::grade`'s; this
//! stores their facts, and tells each caller what is theirs to know.

pub mod audit;
mod book;
mod exams;
mod extensions;
mod facts;
mod gradebook;
mod grader;
mod insight;
mod jobs;
mod judging;
mod leaderboard;
mod leases;
mod marks;
mod published;
mod regrades;
mod requests;
mod secrecy;
mod settings;
mod setup;
mod submissions;
mod submit;
mod views;

use utoipa_axum::routes;

pub use self::extensions::keep_extensions;
pub use self::grader::{Grader, keep_grading};
pub use self::published::{Published, published, title_and_maximum};
pub use self::secrecy::{Sight, withholds_explanation};
pub use self::setup::copy;
use super::access::{Access, Routes};
use super::error::Error;

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Member, routes!(views::own_coursework))
        .route(Access::Member, routes!(views::assignment))
        .route(Access::Member, routes!(views::own_work))
        .route(Access::Member, routes!(exams::start_exam))
        .route(Access::Member, routes!(exams::save_exam_draft))
        .route(Access::Member, routes!(submit::submit))
        .route(Access::Member, routes!(submissions::submission))
        .route(Access::Member, routes!(submissions::submission_status))
        .route(Access::Member, routes!(requests::request_regrade))
        .route(Access::Member, routes!(leaderboard::leaderboard))
        .route(Access::Member, routes!(leaderboard::set_nickname))
        .route(Access::Staff, routes!(views::student_coursework))
        .route(Access::Staff, routes!(views::student_work))
        .route(Access::Staff, routes!(setup::assignment_settings))
        .route(Access::Staff, routes!(setup::grading_policy))
        .route(Access::Staff, routes!(extensions::list_extensions))
        .route(Access::Staff, routes!(submissions::replay_grade))
        .route(Access::Staff, routes!(marks::marking_list))
        .route(Access::Staff, routes!(marks::set_marks))
        .route(Access::Staff, routes!(marks::add_comment))
        .route(Access::Staff, routes!(marks::delete_comment))
        .route(Access::Staff, routes!(regrades::retry_faults))
        .route(Access::Staff, routes!(requests::list_requests))
        .route(Access::Staff, routes!(requests::answer_request))
        .route(Access::Staff, routes!(audit::audit_log))
        .route(Access::Staff, routes!(gradebook::gradebook))
        .route(Access::Staff, routes!(gradebook::gradebook_csv))
        .route(Access::Staff, routes!(gradebook::fill_lms_file))
        .route(Access::Staff, routes!(insight::class_insight))
        .route(Access::Staff, routes!(insight::similar_pairs))
        .route(Access::Instructor, routes!(setup::create_assignment))
        .route(Access::Instructor, routes!(setup::change_assignment))
        .route(Access::Instructor, routes!(setup::delete_assignment))
        .route(Access::Instructor, routes!(setup::release_grades))
        .route(Access::Instructor, routes!(setup::set_grading_policy))
        .route(Access::Instructor, routes!(extensions::grant_extension))
        .route(Access::Instructor, routes!(extensions::revoke_extension))
        .route(Access::Instructor, routes!(regrades::list_regrades, regrades::start_regrade))
        .route(Access::Instructor, routes!(regrades::regrade, regrades::discard_regrade))
        .route(Access::Instructor, routes!(regrades::apply_regrade))
}

const MAX_PROSE_CHARACTERS: usize = 10_000;

/// A text of any number of lines, perhaps none. `what` starts a sentence.
fn prose(what: &str, text: &str) -> Result<String, Error> {
    if text.chars().count() > MAX_PROSE_CHARACTERS {
        return Err(Error::bad_request(&format!("{what} is longer than {MAX_PROSE_CHARACTERS} characters.")));
    }
    Ok(text.trim().replace('\0', ""))
}

fn required_prose(what: &str, text: &str) -> Result<String, Error> {
    let text = prose(what, text)?;
    if text.is_empty() { Err(Error::bad_request(&format!("{what} is empty."))) } else { Ok(text) }
}

fn within<T: PartialOrd + std::fmt::Display>(what: &str, value: T, least: T, most: T) -> Result<T, Error> {
    if value >= least && value <= most {
        return Ok(value);
    }
    Err(Error::bad_request(&format!("{what} must be from {least} to {most}.")))
}
