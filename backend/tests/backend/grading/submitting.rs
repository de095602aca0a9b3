use std::thread;

use super::*;
use crate::server::{Server, warpschool};

#[test]
fn each_language_is_graded_and_replays_to_the_same_score() {
    let lab = Lab::new(|it| it.rules.hidden_feedback = HiddenFeedback::Points);
    let opencl = include_str!("../../../../lessons/foundations/vector-add/solution.cl");
    for (number, (language, source)) in
        (1..).zip([(Language::Cuda, CUDA), (Language::OpenCl, opencl), (Language::Wgsl, WGSL)])
    {
        let Submission { entry, summary, .. } = lab.submit_in(&lab.student, language, source);
        assert_eq!((entry.receipt.number, entry.state), (number, SubmissionState::Passed));
        assert_eq!(entry.points, Some(Points::default()));
        assert_eq!(summary, "The visible cases pass. Hidden cases: 1 of 1 passed.");
    }
    let receipt = lab.submit(&lab.student, &wrong_when_hidden()).entry.receipt;
    let replay: GradeReplay = lab.instructor.post(&lab.of_submission(&receipt, "/replay"), &()).json();
    assert!(replay.is_same);
    assert_eq!(Some(replay.report), lab.staff_see::<Submission>(&lab.of_submission(&receipt, "")).report);
    assert_eq!(lab.own_work().submissions[0].points.map(Points::total), Some(6.4));
    assert_eq!(lab.own_work().item.grade.text(), "10 / 10");
}

fn at_once(lab: &Lab, answers: &[NewSubmission]) -> Vec<Reply> {
    thread::scope(|scope| {
        let threads: Vec<_> =
            answers.iter().map(|it| scope.spawn(move || lab.send(&lab.student, it))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn a_double_click_makes_one_submission_and_the_same_code_can_be_submitted_again() {
    let lab = Lab::new(|it| it.rules.attempts = Some(2));
    let first = answer(Language::Wgsl, WGSL);
    let receipts: Vec<Receipt> = at_once(&lab, &vec![first.clone(); 6]).iter().map(Reply::json).collect();
    assert!(receipts.iter().all(|receipt| *receipt == receipts[0]));
    assert_eq!(lab.send(&lab.student, &answer(Language::Wgsl, WGSL)).json::<Receipt>().number, 2);

    // A reply that was lost can be asked for again, though no attempt or time is left.
    lab.change(|it| it.due = from_now(-HOUR)).json::<AssignmentSetup>();
    assert_eq!(lab.send(&lab.student, &first).json::<Receipt>(), receipts[0]);
    lab.send(&lab.student, &NewSubmission { source: wrong(), ..first }).error(409, ErrorCode::Conflict);
    assert_eq!(lab.own_work().submissions.len(), 2);
}

#[test]
fn submitting_again_during_grading_cannot_exceed_the_attempt_limit() {
    let lab = Lab::new(|it| it.rules.attempts = Some(2));
    let broken = lab.submit(&lab.student, "fn");
    assert_eq!((broken.entry.state, broken.entry.costs_attempt), (SubmissionState::CompileError, false));
    assert_eq!(lab.grade(), "0 / 10");

    let replies = at_once(&lab, &[(); 6].map(|()| answer(Language::Wgsl, WGSL)));
    let (taken, refused): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status() == 200);
    assert_eq!(taken.len(), 2);
    assert!(refused[0].error(409, ErrorCode::Conflict).contains("your 2 attempts"));
    taken.iter().for_each(|reply| drop(lab.verdict(&lab.student, &reply.json())));
    assert_eq!((lab.grade(), lab.own_work().item.attempts_used), ("10 / 10".into(), 2));

    lab.extend(json!({ "person": lab.student.id(), "extra_attempts": 1 }));
    assert_eq!(lab.own_work().refusal, None);
}

#[test]
fn a_fault_of_ours_costs_no_attempt_and_staff_can_retry_it() {
    let (data, no_tools) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let broken =
        Server::start_in(data.path(), warpschool().arg("serve").env("WARPSCHOOL_TOOLCHAIN", no_tools.path()));
    let lab = Lab::at(School::on(broken), "vector-add", |it| it.rules.attempts = Some(1));
    let Submission { entry, summary, .. } = lab.submit_in(&lab.student, Language::Cuda, CUDA);
    assert_eq!(entry.state, SubmissionState::OurFault);
    assert!(summary.contains("no fault of yours"), "{summary}");
    assert_eq!((lab.grade(), lab.own_work().refusal), ("Pending".into(), None));

    let lab = restart(lab, data.path());
    assert_eq!(lab.instructor.post(&lab.of_item("/retries"), &()).json::<Retried>().submissions, 1);
    assert_eq!(lab.verdict(&lab.student, &entry.receipt).state, SubmissionState::Passed);
    assert_eq!((lab.grade(), lab.own_work().item.attempts_used), ("10 / 10".into(), 0));
}

#[test]
fn code_that_the_simulator_lacks_is_our_fault_unless_only_a_hidden_case_reaches_it() {
    let lab = Lab::new(|_| {});
    let outcome = |condition: &str| {
        let video =
            format!(r#"if ({condition}) asm volatile("vadd.s32.s32.s32 %0, %0, %0;" : "+r"(n)); int i"#);
        let entry = lab.submit_in(&lab.student, Language::Cuda, &changed(CUDA, "int i", &video)).entry;
        (entry.state, entry.costs_attempt)
    };
    assert_eq!(outcome("n > 0"), (SubmissionState::OurFault, false));
    assert_eq!(outcome("n == 769"), (SubmissionState::Failed, true));
    let row = lab.staff_see::<MarkingList>(&lab.of_item("/students")).rows.remove(0);
    assert_eq!((row.grade.state, row.state), (GradeState::Pending, Some(SubmissionState::OurFault)));
}

#[test]
fn a_student_s_flood_does_not_hold_up_a_classmate() {
    let lab = Lab::at(School::on(Server::start(&["--jobs", "1"])), "vector-add", |_| {});
    let classmate = lab.add("classmate", Role::Student, &[]);
    let distinct = |index| answer(Language::Cuda, &format!("{CUDA}// {index}"));
    let flood: Vec<Receipt> =
        at_once(&lab, &(0..40).map(distinct).collect::<Vec<_>>()).iter().map(Reply::json).collect();
    assert_eq!(lab.submit(&classmate, WGSL).entry.state, SubmissionState::Passed);
    let last = flood.iter().max_by_key(|receipt| receipt.number).unwrap();
    let status: SubmissionStatus = lab.student.get(&lab.of_submission(last, "/status")).json();
    assert_eq!((last.number, status.state, status.position > Some(1)), (40, SubmissionState::Queued, true));
}

/// Kills the server, and starts another on its data.
pub fn restart(Lab { school, assignment, item }: Lab, data: &std::path::Path) -> Lab {
    let School { server, administrator, instructor, student, course, sections } = school;
    let sessions = [administrator, instructor, student].map(|User { cookie, account, .. }| (cookie, account));
    drop(server);
    let server = std::sync::Arc::new(Server::start_in(data, warpschool().arg("serve")));
    let [administrator, instructor, student] =
        sessions.map(|(cookie, account)| User { server: server.clone(), cookie, account });
    Lab { school: School { server, administrator, instructor, student, course, sections }, assignment, item }
}

#[test]
fn bad_settings_and_submissions_are_refused_with_their_cause() {
    let lab = Lab::new(|it| it.items[0].languages = vec![Language::Wgsl]);
    let refusal = |answer| lab.send(&lab.student, &answer).error(400, ErrorCode::BadRequest);
    assert_eq!(refusal(answer(Language::Cuda, CUDA)), "This assignment takes WGSL, not CUDA.");
    assert!(refusal(NewSubmission { key: String::new(), ..answer(Language::Wgsl, WGSL) }).contains("key"));
    lab.send(&lab.student, &answer(Language::Wgsl, &" ".repeat(300_000))).error(413, ErrorCode::TooLarge);

    type Change = fn(&mut AssignmentSettings);
    let changes: [(Change, &str); 7] = [
        (|it| it.due = "tomorrow".into(), "The due time cannot be used"),
        (|it| it.opens = from_now(2 * HOUR), "after the opening time"),
        (|it| it.closes = Some(from_now(0)), "before the due time"),
        (|it| it.rules.penalty_per_day = 101.0, "from 0 to 100"),
        (|it| it.items[0].points.budgets = -1.0, "Points must be"),
        (|it| it.items[0].id = Some("other".into()), "not one of this assignment's"),
        (|it| it.items[0].leaderboard = Some(Metric::MeasuredTime { device: "Abacus".into() }), "GPU"),
    ];
    for (change, words) in changes {
        let message = lab.change(change).error(400, ErrorCode::BadRequest);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn an_edit_loses_neither_a_colleague_s_change_nor_a_student_s_work() {
    let lab = Lab::new(|_| {});
    let AssignmentSetup { revision, settings, .. } = lab.staff_see(&lab.of_assignment("/settings"));
    lab.submit(&lab.instructor, WGSL);
    lab.change(|it| it.items[0].exercise = "saxpy-guard".into()).json::<AssignmentSetup>();
    let stale = AssignmentChange { revision, settings };
    lab.instructor.put(&lab.of_assignment("/settings"), &stale).error(409, ErrorCode::Conflict);

    lab.submit(&lab.student, "fn");
    let swap = lab.change(|it| it.items[0].exercise = "vector-add".into());
    assert!(swap.error(409, ErrorCode::Conflict).contains("only a regrade"));
    lab.change(|it| it.items[0].id = None).error(409, ErrorCode::Conflict);
    lab.instructor.delete(&lab.of_assignment("")).error(409, ErrorCode::Conflict);
    assert_eq!(lab.own_work().submissions.len(), 1);
}
