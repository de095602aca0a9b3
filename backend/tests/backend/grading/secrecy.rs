use warpschool_api::ExerciseView;

use super::*;

/// All that a student can read of their work, less the clock.
fn all_told(lab: &Lab, receipt: &Receipt) -> String {
    let paths = [
        lab.path("/assignments"),
        lab.of_assignment(""),
        lab.of_item(""),
        lab.of_item("/leaderboard"),
        lab.of_submission(receipt, ""),
        lab.of_submission(receipt, "/status"),
    ];
    let mut told = json!(paths.map(|path| lab.student.get(&path).json::<Value>()));
    for clock in ["/0/assignments/0/now", "/1/now", "/2/assignment/now"] {
        told.pointer_mut(clock).unwrap().take();
    }
    told.to_string()
}

fn with_leaderboard(settings: &mut AssignmentSettings) {
    settings.items[0].leaderboard = Some(Metric::ModelledTime);
}

#[test]
fn a_kernel_cannot_print_or_signal_a_hidden_case_s_data() {
    let lab = Lab::new(with_leaderboard);
    let telling = r#"if (i == 0) printf("size %d\n", n);
  if (n == 769 && i == 0) c[654321] = a[0];
  if (i < n)"#;
    let own = lab.submit_in(&lab.student, Language::Cuda, &changed(CUDA, "if (i < n)", telling));
    assert_eq!(own.summary, "The visible cases pass. Hidden cases: 0 of 1 passed (`out-of-bounds`).");
    let report = own.report.unwrap();
    assert!(report.printed.contains("size 601") && report.findings.is_empty() && report.cases.len() == 4);

    let source = serde_json::to_string(&own.source).unwrap();
    let told = all_told(&lab, &own.entry.receipt).replace(&source, "");
    let staff = lab.instructor.get(&lab.of_submission(&own.entry.receipt, "")).text().replace(&source, "");
    for secret in ["size 769", "n = 769", "654321", "another length"] {
        assert!(staff.contains(secret) && !told.contains(secret), "{secret}");
    }
    lab.release();
    assert!(!all_told(&lab, &own.entry.receipt).contains("size 769"));
}

#[test]
fn hidden_points_and_marks_do_not_appear_once_a_marker_has_marked() {
    let lab = Lab::new(|it| {
        add_style(it);
        with_leaderboard(it);
    });
    let receipt = lab.submit(&lab.student, &wrong_when_hidden()).entry.receipt;
    let before = all_told(&lab, &receipt);
    assert!(before.contains("wrong-output") && !before.contains("4.8") && !before.contains("6.4"));
    let marks =
        json!({ "rubric": { "style": 3 }, "comment": "Tidy", "override_points": 12, "reason": "Close" });
    lab.mark(&lab.instructor, &lab.student, marks).json::<ItemWork>();
    let comment = NewLineComment { line: 2, text: "Why?".into() };
    lab.instructor.post(&lab.of_submission(&receipt, "/comments"), &comment).json::<LineComment>();
    assert_eq!(all_told(&lab, &receipt), before);

    lab.release();
    let after = all_told(&lab, &receipt);
    assert!(["4.8", "Tidy", "Close", "Why?"].iter().all(|text| after.contains(text)), "{after}");
    assert_eq!(lab.own_work().item.grade.text(), "12 / 15");
}

#[test]
fn an_assignment_can_keep_even_the_hidden_verdicts_until_release() {
    let lab = Lab::new(|it| {
        it.rules.hidden_feedback = HiddenFeedback::Nothing;
        with_leaderboard(it);
    });
    lab.student.put(&lab.path("/nickname"), &json!({ "nickname": "Warp" })).json::<()>();
    let told = |source: &str| {
        let Submission { entry, summary, report, hidden, .. } = lab.submit(&lab.student, source);
        let cases: Vec<_> = report.unwrap().cases.into_iter().map(|case| (case.name, case.status)).collect();
        (entry.state, entry.points, entry.counts, summary, cases, hidden)
    };
    let right = told(WGSL);
    assert_eq!((right.0, &told(&wrong_when_hidden())), (SubmissionState::Graded, &right));
    assert_eq!(told(&wrong()).0, SubmissionState::Failed);
    let rows = || lab.student.get(&lab.of_item("/leaderboard")).json::<Leaderboard>().rows.len();
    assert_eq!(rows(), 0);
    lab.release();
    assert_eq!((rows(), lab.own_work().submissions[2].state), (1, SubmissionState::Passed));
}

#[test]
fn no_route_gives_an_assigned_exercise_s_hidden_cases_solution_or_explanation() {
    let lab = Lab::new(|_| {});
    let warnings = lab.staff_see::<AssignmentSetup>(&lab.of_assignment("/settings")).warnings;
    assert!(warnings[0].contains("public") && warnings[0].contains("Vector addition"));
    let visitor = User::visitor(&lab.server);
    let is_explained = |user: &User, key| {
        user.get(&format!("/api/exercises/{key}")).json::<ExerciseView>().explanation_html.is_some()
    };
    for path in ["/api/exercises/vector-add", "/api/exercises/vector-add@1", "/api/lessons/foundations"] {
        let text = lab.student.get(path).json::<Value>().to_string();
        assert!(!text.contains("another length") && !text.contains("c[i] = a[i] + b[i];\\n    }"), "{path}");
    }
    assert!(!is_explained(&lab.student, "vector-add@1") && !is_explained(&visitor, "vector-add"));
    assert!(is_explained(&lab.instructor, "vector-add") && is_explained(&visitor, "saxpy-guard"));

    lab.release();
    lab.change(|it| it.due = from_now(-HOUR)).json::<AssignmentSetup>();
    assert!(is_explained(&visitor, "vector-add"));
    lab.extend(json!({ "section": lab.sections[1], "days": 1 }));
    assert!(!is_explained(&visitor, "vector-add"));
}

#[test]
fn an_assignment_s_exercises_show_only_once_it_opens() {
    let lab = Lab::new(|it| (it.is_published, it.opens) = (false, from_now(HOUR / 2)));
    let listed = || lab.student.get(&lab.path("/assignments")).json::<Coursework>().assignments;
    assert_eq!(listed(), []);
    lab.student.get(&lab.of_assignment("")).error(404, ErrorCode::NotFound);
    lab.change(|it| it.is_published = true).json::<AssignmentSetup>();
    assert_eq!((listed()[0].phase, listed()[0].items.len()), (Phase::Upcoming, 0));
    lab.send(&lab.student, &answer(Language::Wgsl, WGSL)).error(404, ErrorCode::NotFound);
}

#[test]
fn work_is_for_its_student_and_their_own_staff() {
    let lab = Lab::new(|_| {});
    let receipt = lab.submit(&lab.student, WGSL).entry.receipt;
    lab.mark(&lab.instructor, &lab.student, json!({ "comment": "Fine" })).json::<ItemWork>();
    let (classmate, stranger) =
        (lab.add("classmate", Role::Student, &[0]), lab.add("ta", Role::Assistant, &[1]));
    for user in [&classmate, &stranger] {
        user.get(&lab.of_submission(&receipt, "")).error(404, ErrorCode::NotFound);
        user.get(&lab.of_submission(&receipt, "/status")).error(404, ErrorCode::NotFound);
    }
    lab.mark(&stranger, &lab.student, json!({})).error(404, ErrorCode::NotFound);
    lab.mark(&lab.student, &lab.student, json!({})).error(403, ErrorCode::Forbidden);
    for path in
        [lab.path("/gradebook"), lab.path("/gradebook.csv"), lab.path("/audit"), lab.of_item("/students")]
    {
        let reply = stranger.get(&path);
        assert!(
            reply.status() == 200 && !reply.text().contains("student@") && !reply.text().contains("Fine")
        );
        assert!(!reply.text().contains(lab.student.id()), "{path}");
    }
}
