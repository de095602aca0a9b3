use super::*;

#[test]
fn a_second_marker_gets_a_conflict_and_not_a_lost_edit() {
    let lab = Lab::new(add_style);
    let assistant = lab.add("ta", Role::Assistant, &[0]);
    lab.submit(&lab.student, WGSL);
    assert_eq!(lab.grade(), "Not marked yet");
    let mark = |marker, revision: u32, style: f64| {
        lab.mark(marker, &lab.student, json!({ "revision": revision, "rubric": { "style": style } }))
    };
    mark(&assistant, 0, 4.0).json::<ItemWork>();
    mark(&assistant, 0, 4.0).json::<ItemWork>();
    let conflict = mark(&lab.instructor, 0, 2.0).error(409, ErrorCode::Conflict);
    assert!(conflict.starts_with("ta has changed") && conflict.contains("Style 4"), "{conflict}");
    assert_eq!(lab.grade(), "14 / 15");
    assert_eq!(mark(&lab.instructor, 1, 2.0).json::<ItemWork>().item.grade.text(), "12 / 15");
    assert_eq!(
        lab.audit()[0],
        "instructor: Marked Homework: Vector addition. Before: Style 4. Now: Style 2."
    );

    mark(&assistant, 2, 6.0).error(400, ErrorCode::BadRequest);
    let unexplained = json!({ "revision": 2, "override_points": 1 });
    assert!(
        lab.mark(&assistant, &lab.student, unexplained).error(400, ErrorCode::BadRequest).contains("reason")
    );
    lab.submit(&lab.student, &wrong());
    assert_eq!(lab.grade(), "12 / 15");
}

#[test]
fn a_student_can_ask_about_a_released_grade_and_gets_one_answer() {
    let lab = Lab::new(|_| {});
    let receipt = lab.submit(&lab.student, &wrong()).entry.receipt;
    let comment = |line| {
        lab.instructor
            .post(&lab.of_submission(&receipt, "/comments"), &json!({ "line": line, "text": "<b>" }))
    };
    comment(999).error(400, ErrorCode::BadRequest);
    let [kept, deleted] = [3, 4].map(|line| comment(line).json::<LineComment>());
    lab.instructor.delete(&lab.path(&format!("/comments/{}", deleted.id))).json::<()>();

    let ask = || lab.student.post(&lab.of_item("/requests"), &json!({ "text": "It is only a sign." }));
    assert!(ask().error(409, ErrorCode::Conflict).contains("released"));
    lab.release();
    assert_eq!(lab.student.get(&lab.of_submission(&receipt, "")).json::<Submission>().comments, [kept]);
    let request: RegradeRequest = ask().json();
    assert!(ask().error(409, ErrorCode::Conflict).contains("still open"));
    assert!(lab.staff_see::<MarkingList>(&lab.of_item("/students")).rows[0].has_open_request);
    assert_eq!(lab.staff_see::<Vec<RegradeRequest>>(&lab.path("/requests"))[0], request);

    let reply = |text| {
        lab.instructor.put(&lab.path(&format!("/requests/{}/answer", request.id)), &json!({ "text": text }))
    };
    reply("It stands.").json::<RegradeRequest>();
    reply("Agreed.").error(409, ErrorCode::Conflict);
    let work = lab.own_work();
    assert_eq!((work.requests[0].answer.as_deref(), work.may_request_regrade), (Some("It stands."), true));

    let person = lab.path(&format!("/members/{}", lab.student.id()));
    assert!(lab.instructor.get(&format!("{person}/export")).text().contains("It is only a sign."));
    lab.instructor.post(&format!("{person}/erasure"), &()).json::<()>();
    assert!(lab.audit().iter().all(|entry| !entry.contains("It stands.")));
    lab.instructor.delete(&lab.of_assignment("")).json::<()>();
}

#[test]
fn an_excuse_from_an_assignment_covers_an_exercise_that_is_added_and_lets_it_be_removed() {
    let lab = Lab::new(|it| it.due = from_now(-HOUR));
    let marked = lab.add("marked", Role::Student, &[]);
    lab.mark(&lab.instructor, &lab.student, json!({ "is_excused": true })).json::<ItemWork>();
    lab.mark(&lab.instructor, &marked, json!({ "comment": "See me." })).json::<ItemWork>();
    let added = ItemSettings { exercise: "saxpy-guard".into(), ..ItemSettings::default() };
    lab.change(|it| it.items.push(added)).json::<AssignmentSetup>();
    let grades = [&lab.student, &marked].map(|student| lab.work_of(student).assignment.grade.text());
    assert_eq!(grades, ["Excused", "Missing"]);

    lab.change(|it| it.items.truncate(1)).json::<AssignmentSetup>();
    lab.instructor.delete(&lab.of_assignment("")).error(409, ErrorCode::Conflict);
}

#[test]
fn the_audit_log_tells_how_points_were_divided() {
    let lab = Lab::new(add_style);
    let tuned = Points { correctness: 2.0, findings: 2.0, budgets: 6.0 };
    lab.change(|it| it.items[0].points = tuned).json::<AssignmentSetup>();
    assert_eq!(
        lab.audit()[0],
        "instructor: Changed \"Homework\": exercises from vector-add@1 (correctness 6, findings 2, budgets 2, Style 5) \
         to vector-add@1 (correctness 2, findings 2, budgets 6, Style 5)."
    );
}

#[test]
fn the_audit_log_tells_of_a_new_time_zone() {
    let lab = Lab::new(add_style);
    let settings = serde_json::json!({ "title": "GPU programming", "time_zone": "Europe/Oslo" });
    lab.instructor.put(&lab.path(""), &settings).json::<()>();
    assert_eq!(lab.audit()[0], "instructor: Changed the time zone from UTC to Europe/Oslo.");
}
