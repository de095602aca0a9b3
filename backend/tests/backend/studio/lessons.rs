use serde_json::{Value, json};
use warpschool_api::ErrorCode;
use warpschool_classroom_api::{AssignmentSettings, CourseCatalogue, CourseLesson, ItemSettings};

use super::{Desk, add_lesson};
use crate::school::{School, User};

#[test]
fn students_get_the_shown_lessons_in_order_without_what_is_unpublished() {
    let school = School::new();
    let unpublished = Desk::new(&school, "The exam");
    let first = add_lesson(&school, "First", true, &["transpose", unpublished.id(), "vector-add"]);
    let (hidden, last) = (add_lesson(&school, "Hidden", false, &[]), add_lesson(&school, "Last", true, &[]));
    let order =
        |ids: &[&str]| school.instructor.put(&school.path("/lesson-order"), &json!({ "lessons": ids }));
    order(&[&last.id, &first.id, &first.id]).error(409, ErrorCode::Conflict);
    assert_eq!(order(&[&last.id, &hidden.id, &first.id]).status(), 200);

    let outline = |user: &User| {
        let lessons: Vec<CourseLesson> = user.get(&school.path("/lessons")).json();
        lessons.iter().map(|it| format!("{}: {}", it.title, it.exercises.len())).collect::<Vec<_>>()
    };
    assert_eq!(outline(&school.instructor), ["Last: 0", "Hidden: 0", "First: 3"]);
    assert_eq!(outline(&school.student), ["Last: 0", "First: 2"]);
    let shown: CourseCatalogue = school.student.get(&school.path("/catalogue")).json();
    assert_eq!(
        shown.catalogue.exercises().map(|it| &*it.id).collect::<Vec<_>>(),
        ["transpose", "vector-add"]
    );

    school.instructor.delete(&unpublished.path(""));
    school.instructor.delete(&school.path(&format!("/lessons/{}", last.id)));
    assert_eq!(outline(&school.instructor), ["Hidden: 0", "First: 2"]);
}

#[test]
fn a_stale_or_unbounded_lesson_is_refused() {
    let school = School::new();
    let lesson = add_lesson(&school, "Week 1", false, &[]);
    let change = |base: u32, markdown: &str, exercises: &[&str]| {
        let change = json!({ "base": base, "title": "Week 1", "markdown": markdown, "exercises": exercises });
        school.instructor.put(&school.path(&format!("/lessons/{}", lesson.id)), &change)
    };
    let changed = change(lesson.revision, "*Mine*", &[]).json::<Vec<CourseLesson>>();
    assert!(changed[0].html.contains("<em>Mine</em>"));
    change(lesson.revision, "Theirs", &[]).error(409, ErrorCode::Conflict);
    change(changed[0].revision, &"x".repeat(70_000), &[]).error(413, ErrorCode::TooLarge);
    change(changed[0].revision, "", &["vector-add", "vector-add"]).error(400, ErrorCode::BadRequest);
    assert_eq!(school.instructor.get(&school.path("/lessons")).json::<Vec<CourseLesson>>(), changed);
}

#[test]
fn an_exercise_that_an_unopened_assignment_holds_is_neither_listed_nor_deleted() {
    let school = School::new();
    let desk = Desk::new(&school, "The exam");
    let items = vec![ItemSettings { exercise: desk.publish().key, ..ItemSettings::default() }];
    add_lesson(&school, "Week 1", true, &[desk.id()]);
    let listed =
        || school.student.get(&school.path("/lessons")).json::<Vec<CourseLesson>>()[0].exercises.len();
    assert_eq!(listed(), 1);

    let [title, opens, due] = ["Exam", "2150-01-01T09:00", "2150-01-01T12:00"].map(String::from);
    let exam = AssignmentSettings { title, opens, due, items, is_published: true, ..Default::default() };
    school.instructor.post(&school.path("/assignments"), &exam).json::<Value>();
    assert_eq!(listed(), 0);
    assert!(school.instructor.delete(&desk.path("")).error(409, ErrorCode::Conflict).contains("assignment"));
}
