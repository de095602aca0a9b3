//! Random terms whose deadlines lie within days of a clock change.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use warpschool_classroom_api::{Counting, GradeState};

use super::*;
use crate::samples::seeded;

const MINUTE: i64 = HOUR / 60;

/// Noon before each change of 2026. Lord Howe's is half an hour, and Santiago's skips midnight.
const CHANGES: &[(&str, &str)] = &[
    ("America/New_York", "2026-03-07T12:00"),
    ("America/New_York", "2026-10-31T12:00"),
    ("Europe/Berlin", "2026-03-28T12:00"),
    ("Europe/Berlin", "2026-10-24T12:00"),
    ("Australia/Lord_Howe", "2026-04-04T12:00"),
    ("Australia/Lord_Howe", "2026-10-03T12:00"),
    ("America/Santiago", "2026-04-04T12:00"),
    ("America/Santiago", "2026-09-05T12:00"),
];

/// A clock, and a quarter of an hour from three days before its change to one after.
fn near_a_change() -> impl Strategy<Value = (Clock, i64)> {
    (select(CHANGES), -240..144_i64).prop_map(|((zone, noon), quarters)| {
        let clock = Clock::new(zone).unwrap();
        let at = clock.read(noon).unwrap() + quarters * 15 * MINUTE;
        (clock, at)
    })
}

fn outcome() -> impl Strategy<Value = Outcome> {
    let others = select(&[Outcome::Waiting, Outcome::CompileError, Outcome::OurFault][..]);
    prop_oneof![3 => (0..=7).prop_map(|sevenths| scored(f64::from(sevenths) / 7.0)), 1 => others]
}

/// Two assignments, a day apart.
fn term() -> impl Strategy<Value = Term> {
    let rules = (0..30_u32, 0..=60_u8, 0..4_u32, select(&[Counting::Best, Counting::Last][..]));
    let attempts = vec((select(&["a", "b"][..]), 0..30 * 60_i64, outcome()), 0..8);
    let parts = (near_a_change(), rules, 0..5_u32, attempts, option::of(0..=5_u8));
    parts.prop_map(
        |((clock, due), (grace_minutes, penalty, max_late_days, counts), late_days, attempts, style)| {
            let rules = AssignmentRules {
                grace_minutes,
                penalty_per_day: penalty.into(),
                max_late_days,
                counts,
                ..Default::default()
            };
            let assignments = [("a", due), ("b", clock.add_days(due, 1))];
            let assignments =
                assignments.map(|(id, due)| Assignment { rules, ..assignment(&clock, id, due) }).into();
            let syllabus = Syllabus { clock, late_days, assignments };
            let mut term = Term { syllabus, record: Record::default(), now: due - 24 * HOUR };
            for (item, minutes, outcome) in attempts {
                term.now += (minutes + 1) * MINUTE;
                term.submit_to(item, term.now, outcome);
            }
            if let Some(style) = style {
                term.add_rubric(5.0);
                term.marks().rubric.insert("style".into(), style.into());
            }
            term
        },
    )
}

fn clock_time(clock: &Clock, at: i64) -> String {
    clock.moment(at).local[11..].into()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_day_ends_at_the_same_clock_time_unless_that_is_skipped((clock, due) in near_a_change(), days in 1..8_u32) {
        let end = clock.add_days(due, days.into());
        let day = jiff::civil::Date::strptime("%F", &clock.moment(due).local[..10]).unwrap() + jiff::Span::new().days(days);
        if let Ok(same) = clock.read(&format!("{day}T{}", clock_time(&clock, due))) {
            prop_assert_eq!(end, same);
        }
        prop_assert!((end - due - i64::from(days) * 24 * HOUR).abs() <= HOUR);
        prop_assert_eq!((clock.days_until(due, end), clock.days_until(due, end + 1)), (days, days + 1));
    }

    #[test]
    fn a_shown_time_reads_back_as_itself_or_its_later_twin((clock, at) in near_a_change()) {
        let again = clock.read(&clock.moment(at).local).unwrap();
        prop_assert!((0..=HOUR).contains(&(again - at)));
        prop_assert_eq!(clock.moment(again).local, clock.moment(at).local);
    }

    #[test]
    fn points_and_late_days_stay_within_bounds(term in term()) {
        let standing = term.standing();
        let items = || standing.assignments.iter().flat_map(|it| &it.items);
        for Grade { state, points, possible, .. } in items().map(|item| item.grade).chain([standing.total]) {
            prop_assert!(points.is_none_or(|points| (0.0..=possible).contains(&points)));
            prop_assert_eq!(points.is_none(), matches!(state, GradeState::NotDue | GradeState::Missing));
        }
        let spent: u32 = items().flat_map(|item| &item.lateness).map(|it| it.spent).sum();
        prop_assert_eq!(spent + standing.late_days_left, term.syllabus.late_days);
    }

    #[test]
    fn a_further_submission_changes_no_earlier_cost_and_never_lowers_the_best(
        mut term in term(),
        item in select(&["a", "b"][..]),
        outcome in outcome(),
    ) {
        let before = term.standing();
        term.submit_to(item, term.now + HOUR, outcome);
        for (old, new) in before.assignments.iter().zip(&term.standing().assignments) {
            let (old, new) = (&old.items[0], &new.items[0]);
            prop_assert!(new.lateness.starts_with(&old.lateness));
            let is_best = term.syllabus.assignments[0].rules.counts == Counting::Best;
            prop_assert!(!is_best || old.counted.is_none() || new.grade.points >= old.grade.points);
        }
    }

    #[test]
    fn an_extension_never_closes_sooner_or_lowers_a_grade(mut term in term(), days in 0..4_u32, minutes in 0..3000_i64) {
        // With late days, those that it frees may go elsewhere, and in another order.
        term.syllabus.late_days = 0;
        let (window, grade) = (term.window(), term.grade());
        term.extend(Extension { days, due: Some(window.due + minutes * MINUTE), ..Extension::default() });
        prop_assert!(term.window().due >= window.due && term.window().closes >= window.closes);
        prop_assert!(term.window().closes >= term.window().due && term.grade().points >= grade.points);
    }

    #[test]
    fn before_release_a_student_s_standing_does_not_depend_on_scores_or_marks(mut term in term(), points in 0..15_u8) {
        let before = term.seen_by(Audience::Student);
        for attempt in term.record.attempts.values_mut().flatten() {
            if let Outcome::Scored(score) = attempt.outcome {
                attempt.outcome = scored(1.0 - score.correctness);
            }
        }
        term.marks().override_points = Some(points.into());
        term.marks().rubric.clear();
        prop_assert_eq!(term.seen_by(Audience::Student), before);
    }

    #[test]
    fn after_release_student_and_staff_see_the_same(mut term in term()) {
        term.syllabus.assignments.iter_mut().for_each(|it| it.is_released = true);
        prop_assert_eq!(term.seen_by(Audience::Student), term.standing());
    }
}
