//! Assignments that hold an instructor's own exercise.

use super::*;
use crate::studio::{Desk, add_lesson};

const SOLUTION: &str = include_str!("../../../../authoring/templates/kernel/solution.wgsl");

#[test]
fn regrading_twice_is_harmless_erases_no_manual_marks_and_can_be_undone() {
    let school = School::new();
    let (first, mended) = {
        let mut desk = Desk::new(&school, "Lengths");
        let first = desk.publish();
        desk.replace("exercise.toml", "n = 769", "n = 1500");
        (first, desk.publish())
    };
    let lab = Lab::at(school, &first.key, add_style);
    let (right, latecomer) = (lab.add("right", Role::Student, &[]), lab.add("latecomer", Role::Student, &[]));
    let capped = changed(SOLUTION, "i < params.n", "i < min(params.n, 1024u)");
    lab.submit(&lab.student, &capped);
    lab.submit(&right, SOLUTION);
    for (student, marks) in [
        (&lab.student, json!({ "rubric": { "style": 4 } })),
        (&right, json!({ "override_points": 13, "reason": "Untidy" })),
        (&latecomer, json!({ "rubric": { "style": 0 } })),
    ] {
        lab.mark(&lab.instructor, student, marks).json::<ItemWork>();
    }
    let grades = || [&lab.student, &right, &latecomer].map(|student| lab.work_of(student).item.grade.text());

    let ask =
        |exercise: &str| lab.instructor.post(&lab.of_item("/regrades"), &json!({ "exercise": exercise }));
    ask("vector-add").error(400, ErrorCode::BadRequest);
    ask(&first.key).error(409, ErrorCode::Conflict);
    let [once, twice] = [&mended.key, &mended.entry.id].map(|key| ask(key).json::<Regrade>().id);
    assert_eq!(once, twice);
    lab.submit(&latecomer, SOLUTION);
    let path = lab.path(&format!("/regrades/{once}"));
    let ready = eventually("the regrade", || {
        Some(lab.staff_see::<Regrade>(&path)).filter(|it| it.state == RegradeState::Ready)
    });
    assert_eq!((ready.done, ready.total, ready.our_faults), (3, 3, 0));
    let RegradeRow { person, old, new } = &ready.rows[0];
    assert_eq!([&person.name, &old.text(), &new.text()], ["student", "14 / 15", "10 / 15"]);
    assert_eq!(grades(), ["14 / 15", "13 / 15", "10 / 15"]);

    let apply = |on| lab.instructor.put(&format!("{path}/applied"), &Switch { on }).json::<Regrade>().state;
    assert_eq!(
        [apply(true), apply(true), ask(&mended.key).json::<Regrade>().state],
        [RegradeState::Applied; 3]
    );
    assert_eq!(grades(), ["10 / 15", "13 / 15", "10 / 15"]);
    assert_eq!(lab.own_work().item.version, mended.key);
    lab.instructor.delete(&path).error(409, ErrorCode::Conflict);

    let meanwhile = lab.submit(&lab.student, &format!("{capped}\n")).entry.receipt;
    assert_eq!(apply(false), RegradeState::Undone);
    assert_eq!(lab.verdict(&lab.student, &meanwhile).state, SubmissionState::Passed);
    assert_eq!(grades(), ["14 / 15", "13 / 15", "10 / 15"]);
    assert!(lab.audit()[0].contains("Undid a regrade") && lab.audit()[1].contains("Applied a regrade"));
    lab.instructor.delete(&path).json::<()>();
    assert_eq!(lab.staff_see::<Vec<Regrade>>(&lab.of_item("/regrades")), []);

    let copy = CourseCopy { title: "Next term".into(), shift_days: 0 };
    let copy: CourseEntry = lab.instructor.post(&lab.path("/copies"), &copy).json();
    let copied: Coursework = lab.staff_see(&format!("/api/courses/{}/assignments", copy.id));
    assert_ne!(exercise_of(&copied.assignments[0].items[0].version), first.entry.id);
}

#[test]
fn an_exam_s_exercise_is_invisible_until_this_student_starts_it() {
    let school = School::new();
    let version = Desk::new(&school, "Lengths").publish();
    add_lesson(&school, "Week 1", true, &[&version.entry.id]);
    let lab =
        Lab::at(school, &version.key, |it| (it.opens, it.rules.exam_minutes) = (from_now(600), Some(30)));
    let other = lab.add("other", Role::Student, &[]);
    let sees = |user: &User| {
        let [exact, latest] =
            [&version.key, &version.entry.id].map(|key| user.get(&format!("/api/exercises/{key}")));
        let is_listed =
            user.get(&lab.path("/catalogue")).json::<Value>().to_string().contains(&version.entry.id);
        [exact.status() == 200, latest.status() == 200, is_listed]
    };
    assert_eq!([sees(&lab.instructor), sees(&lab.student)], [[true; 3], [false; 3]]);
    lab.student.post(&lab.of_assignment("/start"), &()).error(409, ErrorCode::Conflict);
    lab.change(|it| it.opens = from_now(-600)).json::<AssignmentSetup>();
    assert_eq!(sees(&lab.student), [false; 3]);
    lab.student.post(&lab.of_assignment("/start"), &()).json::<AssignmentView>();
    assert_eq!((&sees(&lab.student)[..2], sees(&other)), (&[true; 2][..], [false; 3]));
}
