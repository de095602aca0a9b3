use warpschool_classroom_api::{Counting, GradeState, HiddenFeedback};

use super::*;

const DUE: &str = "2026-05-04T12:00";
const EARLY: &str = "2026-05-03T12:00";

#[test]
fn missing_pending_excused_and_zero_differ() {
    let mut term = Term::due(DUE);
    assert_eq!(Term { now: at(DUE), ..term.clone() }.text(), "Not submitted");
    assert_eq!((term.text(), term.grade().points), ("Missing".into(), None));
    for (outcome, text) in [
        (Outcome::Waiting, "Pending"),
        (Outcome::OurFault, "Pending"),
        (Outcome::CompileError, "0 / 10"),
        (scored(0.0), "0 / 10"),
    ] {
        term.record.attempts.clear();
        term.submit(EARLY, outcome);
        assert_eq!(term.text(), text);
    }
    term.marks().is_excused = true;
    assert_eq!((term.text(), term.standing().total.possible), ("Excused".into(), 0.0));
}

#[test]
fn the_best_counts_after_its_penalty_and_the_last_is_the_last_that_compiles() {
    let mut term = Term::due(DUE);
    term.submit(EARLY, scored(0.85));
    term.submit("2026-05-06T11:00", scored(1.0));
    term.submit("2026-05-06T11:30", Outcome::CompileError);
    assert_eq!(
        (term.text(), term.item().counted, term.item().attempts_used),
        ("8.5 / 10".into(), Some(0), 2)
    );
    term.first().rules.counts = Counting::Last;
    assert_eq!((term.text(), term.item().counted), ("8 / 10".into(), Some(1)));
}

#[test]
fn a_submission_being_graded_uses_an_attempt_and_leaves_the_points_so_far() {
    let mut term = Term::due(DUE);
    term.submit(EARLY, scored(0.5));
    term.submit(EARLY, Outcome::Waiting);
    let ItemStanding { grade, attempts_used, .. } = term.item();
    assert_eq!((grade.state, grade.points, attempts_used), (GradeState::Pending, Some(5.0), 2));
    term.submit(EARLY, scored(1.0)).is_free = true;
    assert_eq!((term.text(), term.item().attempts_used), ("10 / 10".into(), 2));
}

#[test]
fn a_resubmission_that_earns_nothing_does_not_reset_manual_marks() {
    let mut term = Term::due(DUE);
    term.add_rubric(5.0);
    term.first().rules.penalty_per_day = 100.0;
    term.submit(EARLY, scored(0.5));
    assert_eq!(term.text(), "Not marked yet");
    term.marks().rubric.insert("style".into(), 4.0);
    term.submit("2026-05-05T11:00", scored(1.0));
    assert_eq!(term.text(), "9 / 15");
    term.marks().override_points = Some(13.0);
    term.first().rules.counts = Counting::Last;
    term.submit("2026-05-05T11:30", Outcome::Waiting);
    assert_eq!((term.text(), term.grade().is_overridden), ("13 / 15".into(), true));
}

#[test]
fn an_exam_s_unsent_draft_counts_only_if_it_is_better() {
    for (draft, text) in [(0.2, "5 / 10"), (0.9, "9 / 10")] {
        let mut term = Term::due(DUE);
        term.first().rules.counts = Counting::Last;
        term.submit(EARLY, scored(0.5));
        term.submit(EARLY, scored(draft)).is_automatic = true;
        assert_eq!(term.text(), text);
    }
}

#[test]
fn an_assignment_keeps_its_worth_when_an_item_is_excused_and_missing_work_counts_as_zero() {
    let mut term = Term::due(DUE);
    term.first().items.extend([item("b"), item("c")]);
    term.submit_to("b", at(EARLY), scored(1.0));
    assert_eq!(term.standing().assignments[0].grade.text(), "10 / 30");
    term.marks().is_excused = true;
    assert_eq!(term.standing().assignments[0].grade.text(), "15 / 30");
    term.syllabus.assignments.push(assignment(&new_york(), "missed", at(DUE)));
    term.syllabus.assignments.push(assignment(&new_york(), "future", at("2028-01-01T00:00")));
    assert_eq!(term.standing().total.text(), "15 / 40");
}

#[test]
fn an_item_with_no_points_does_not_turn_an_excuse_into_a_zero() {
    let mut term = Term::due(DUE);
    term.first().items.push(item("b"));
    term.first().items[1].terms.points = Points { correctness: 0.0, findings: 0.0, budgets: 0.0 };
    term.submit_to("b", at(EARLY), scored(1.0));
    term.marks().is_excused = true;
    let standing = term.standing();
    assert_eq!((standing.assignments[0].grade.state, standing.total.possible), (GradeState::Excused, 0.0));
}

#[test]
fn an_item_with_no_points_holds_up_no_grade() {
    let mut term = Term::due(DUE);
    term.first().items.push(item("b"));
    term.submit(EARLY, scored(1.0));
    term.submit_to("b", at(EARLY), Outcome::OurFault);
    assert_eq!(term.standing().assignments[0].grade.text(), "Pending");
    term.first().items[1].terms.points = Points { correctness: 0.0, findings: 0.0, budgets: 0.0 };
    assert_eq!(term.standing().assignments[0].grade.text(), "10 / 10");
}

#[test]
fn automatic_points_show_early_only_if_the_assignment_says_so_and_marks_never() {
    let mut term = Term::due(DUE);
    term.submit(EARLY, scored(0.5));
    term.marks().override_points = Some(7.0);
    let seen = |term: &Term| term.seen_by(Audience::Student).assignments[0].grade.text();
    assert_eq!(seen(&term), "Not released yet");
    term.first().rules.hidden_feedback = HiddenFeedback::Points;
    assert_eq!(seen(&term), "5 / 10");
    term.first().is_released = true;
    assert_eq!(seen(&term), "7 / 10");
}
