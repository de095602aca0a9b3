use warpschool_classroom_api::Phase;
use warpschool_classroom_rules::clock::ClockError;

use super::*;

fn with_late_days(due: &str, days: u32) -> Term {
    let mut term = Term::due(due);
    (term.syllabus.late_days, term.first().rules.max_late_days) = (days, days);
    term
}

#[test]
fn a_late_day_does_not_end_an_hour_early_when_the_clocks_go_back() {
    let mut term = with_late_days("2026-10-31T18:00", 1);
    assert_eq!(at("2026-11-01T18:00") - at("2026-10-31T18:00"), 25 * HOUR);
    term.submit("2026-11-01T18:00", scored(1.0));
    assert_eq!((term.text(), term.standing().late_days_left), ("10 / 10".into(), 0));
}

#[test]
fn a_late_day_does_not_last_an_hour_longer_when_the_clocks_go_forward() {
    let mut term = with_late_days("2026-03-07T18:00", 1);
    term.submit("2026-03-08T18:00:01", scored(1.0));
    assert_eq!(term.text(), "9 / 10");
}

#[test]
fn a_submission_across_the_clock_change_is_equally_late_for_student_and_staff() {
    let mut term = with_late_days("2026-10-30T23:59", 2);
    term.first().is_released = true;
    term.submit("2026-11-01T23:30", scored(1.0));
    assert_eq!((term.item().lateness[0].days, term.text()), (2, "10 / 10".into()));
    assert_eq!(term.seen_by(Audience::Student), term.standing());
}

#[test]
fn a_week_s_extension_keeps_six_in_the_evening_and_moves_the_close() {
    for (due, moved, closes) in
        [("2026-10-28", "2026-11-04", "2026-11-11"), ("2026-03-04", "2026-03-11", "2026-03-18")]
    {
        let six = |day| at(&format!("{day}T18:00"));
        for extension in [
            Extension { days: 7, ..Extension::default() },
            Extension { due: Some(six(moved)), ..Extension::default() },
        ] {
            let mut term = Term::due(&format!("{due}T18:00"));
            term.extend(extension);
            assert_eq!((term.window().due, term.window().closes), (six(moved), six(closes)));
        }
    }
}

#[test]
fn a_time_names_its_zone_and_offset_and_never_an_abbreviation() {
    let clock = Clock::new("Asia/Shanghai").unwrap();
    let moment = clock.moment(clock.read("2026-11-01T23:59").unwrap());
    assert_eq!(moment.text, "Sun 1 Nov 2026, 23:59 Asia/Shanghai (UTC+08:00)");
    assert_eq!((moment.at, &*moment.local), (1_793_548_740_000, "2026-11-01T23:59"));
}

#[test]
fn a_skipped_time_is_refused_and_a_repeated_one_is_the_later() {
    let refusal = new_york().read("2026-03-08T02:30").unwrap_err().to_string();
    assert!(refusal.contains("skip 02:30 on 8 March 2026"), "{refusal}");
    assert!(new_york().moment(at("2026-11-01T01:30")).text.ends_with("01:30 America/New_York (UTC-05:00)"));
    for text in ["", "2026-11-01", "2026-11-01T10:00Z", "2026-11-01T10:00+01:00", "0026-11-01T10:00", "soon"]
    {
        assert_eq!(new_york().read(text), Err(ClockError::Form), "{text}");
    }
}

#[test]
fn the_late_penalty_goes_when_the_due_date_moves() {
    let mut term = Term::due("2026-05-04T12:00");
    term.submit("2026-05-06T09:00", scored(1.0));
    assert_eq!((term.text(), term.grade().is_late), ("8 / 10".into(), true));
    term.first().due = at("2026-05-06T12:00");
    assert_eq!((term.text(), term.grade().is_late), ("10 / 10".into(), false));
}

#[test]
fn an_extension_after_the_fact_gives_back_points_and_late_days() {
    let mut term = with_late_days("2026-05-04T12:00", 1);
    term.submit("2026-05-06T09:00", scored(1.0));
    assert_eq!((term.text(), term.standing().late_days_left), ("9 / 10".into(), 0));
    term.extend(Extension { days: 1, ..Extension::default() });
    term.extend(Extension { days: 2, ..Extension::default() });
    assert_eq!((term.text(), term.standing().late_days_left), ("10 / 10".into(), 1));
}

#[test]
fn each_phase_ends_on_its_second() {
    let mut term = Term::due("2026-05-11T12:00");
    term.first().rules.grace_minutes = 5;
    let phases = [
        ("2026-05-04T11:59:59", Phase::Upcoming, 0),
        ("2026-05-04T12:00", Phase::Open, 0),
        ("2026-05-11T12:05", Phase::Open, 0),
        ("2026-05-11T12:05:01", Phase::Late, 1),
        ("2026-05-12T12:05", Phase::Late, 1),
        ("2026-05-12T12:05:01", Phase::Late, 2),
        ("2026-05-18T12:05", Phase::Late, 7),
        ("2026-05-18T12:05:01", Phase::Closed, 8),
    ];
    for (time, phase, days) in phases {
        let (window, now) = (term.window(), at(time) + 999);
        assert_eq!((window.phase(now), window.days_late(&new_york(), now)), (phase, days), "{time}");
    }
}

#[test]
fn late_days_go_in_the_order_of_submitting_and_once_for_an_assignment() {
    let mut term = with_late_days("2026-05-04T12:00", 2);
    let mut second = assignment(&new_york(), "b", at("2026-05-05T12:00"));
    second.rules.max_late_days = 2;
    second.items.push(item("c"));
    term.syllabus.assignments.push(second);
    term.submit("2026-05-04T13:00", Outcome::CompileError);
    term.submit_to("b", at("2026-05-05T13:00"), scored(1.0));
    term.submit_to("c", at("2026-05-05T14:00"), scored(1.0));
    assert_eq!(term.standing().late_days_left, 1);
    term.submit("2026-05-06T13:00", scored(1.0));
    let texts: Vec<_> = term.standing().assignments.iter().map(|it| it.grade.text()).collect();
    assert_eq!(texts, ["8 / 10", "20 / 20"]);
}

fn exam() -> Term {
    let mut term = Term::due("2026-05-04T12:00");
    (term.first().opens, term.first().closes) = (at("2026-05-04T10:00"), None);
    term.first().rules.exam_minutes = Some(60);
    term
}

#[test]
fn extra_time_runs_past_the_common_due_time_and_costs_nothing() {
    let mut term = exam();
    term.extend(Extension { time_multiplier: Some(1.5), ..Extension::default() });
    term.record.starts.insert("a".into(), at("2026-05-04T11:00"));
    assert_eq!((term.window().exam_minutes, term.window().closes), (Some(90), at("2026-05-04T12:30")));
    term.submit("2026-05-04T12:29", scored(1.0));
    assert_eq!((term.text(), term.grade().is_late), ("10 / 10".into(), false));
}

#[test]
fn an_exam_shows_once_started_and_ends_with_its_minutes_or_its_due_time() {
    let (mut term, now) = (exam(), at("2026-05-04T10:30"));
    assert_eq!((term.window().phase(now), term.window().shows_items(now)), (Phase::Ready, false));
    assert_eq!(term.window().phase(at("2026-05-04T12:00")), Phase::Closed);
    for (start, end) in [("2026-05-04T10:15", "2026-05-04T11:15"), ("2026-05-04T11:45", "2026-05-04T12:00")] {
        term.record.starts.insert("a".into(), at(start));
        assert_eq!((term.window().closes, term.window().shows_items(at(start))), (at(end), true));
    }
}

#[test]
fn what_is_an_exam_no_longer_has_no_start() {
    let mut term = exam();
    term.record.starts.insert("a".into(), at("2026-05-04T11:00"));
    term.first().rules.exam_minutes = None;
    assert_eq!(term.window().started, None);
}
