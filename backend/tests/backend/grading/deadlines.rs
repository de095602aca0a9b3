use super::submitting::restart;
use super::*;
use crate::server::{Server, warpschool};

#[test]
fn the_late_cost_that_is_shown_first_is_the_one_charged_until_the_due_date_moves() {
    let lab = Lab::new(|it| {
        (it.due, it.closes) = (from_now(-30 * HOUR), Some(from_now(HOUR)));
        (it.rules.penalty_per_day, it.rules.max_late_days) = (10.0, 3);
    });
    lab.instructor.put(&lab.path("/grading-policy"), &GradingPolicy { late_days: 1 }).json::<GradingPolicy>();
    assert_eq!(lab.grade(), "Missing");
    let cost = lab.own_work().late_cost.unwrap();
    assert_eq!(cost.text, "2 days late. It spends 1 late day. It loses 10% of its points.");
    let unaware = NewSubmission { accepts_days_late: Some(1), ..answer(Language::Wgsl, WGSL) };
    assert!(lab.send(&lab.student, &unaware).error(409, ErrorCode::Conflict).contains(&cost.text));

    assert_eq!(lab.submit(&lab.student, WGSL).entry.late, Some(cost));
    let left = || lab.student.get(&lab.path("/assignments")).json::<Coursework>().late_days_left;
    assert_eq!((lab.grade(), left()), ("9 / 10".into(), 0));
    lab.change(|it| it.due = from_now(60)).json::<AssignmentSetup>();
    assert_eq!((lab.grade(), left()), ("10 / 10".into(), 1));
    assert!(lab.audit()[0].starts_with("instructor: Changed \"Homework\": due from "));
}

#[test]
fn a_section_s_extension_reopens_a_closed_assignment_for_it_alone() {
    let lab = Lab::new(|it| (it.due, it.closes) = (from_now(-30 * HOUR), Some(from_now(-20 * HOUR))));
    let other = lab.add("other", Role::Student, &[1]);
    assert!(lab.own_work().refusal.unwrap().starts_with("This assignment closed on "));
    let granted = lab.extend(json!({ "section": lab.sections[0], "days": 1, "reason": "A fire drill" }));
    assert_eq!(lab.own_work().assignment.phase, Phase::Late);
    assert!(!lab.submit(&lab.student, WGSL).entry.late.unwrap().text.is_empty());
    lab.send(&other, &answer(Language::Wgsl, WGSL)).error(409, ErrorCode::Conflict);

    lab.instructor.delete(&lab.path(&format!("/extensions/{}", granted[0].id))).json::<()>();
    assert_eq!((lab.own_work().assignment.phase, lab.grade()), (Phase::Closed, "10 / 10".into()));
    assert!(lab.audit()[0].contains("Took back an extension of \"Homework\" for A"));
}

#[test]
fn work_that_was_on_time_stays_so_when_its_student_changes_section() {
    let lab = Lab::new(|it| {
        (it.due, it.closes) = (from_now(-30 * HOUR), Some(from_now(HOUR)));
        it.rules.penalty_per_day = 10.0;
    });
    let [listed, idle] = ["listed", "idle"].map(|name| lab.add(name, Role::Student, &[0]));
    lab.extend(json!({ "section": lab.sections[0], "days": 2 }));
    lab.extend(json!({ "person": listed.id(), "extra_attempts": 1 }));
    lab.submit(&lab.student, WGSL);
    lab.submit(&listed, WGSL);

    let moved =
        MemberChange { role: Role::Student, sections: vec![lab.sections[1].clone()], is_dropped: false };
    lab.instructor.put(&lab.path(&format!("/members/{}", lab.student.id())), &moved).json::<()>();
    let roster = "Name,Email,Section\nlisted,listed@example.edu,B\nidle,idle@example.edu,B\n";
    lab.instructor.upload("POST", &lab.path("/roster"), roster.as_bytes()).json::<Value>();
    let grades = [&lab.student, &listed, &idle].map(|student| lab.work_of(student).item.grade.text());
    assert_eq!(grades, ["10 / 10", "10 / 10", "Missing"]);
    let all: Vec<GrantedExtension> = lab.staff_see(&lab.of_assignment("/extensions"));
    let all: Vec<_> =
        all.iter().map(|it| (&*it.name, it.grant.terms.days, it.grant.terms.extra_attempts)).collect();
    assert_eq!(all, [("A", 2, 0), ("listed", 2, 1), ("student", 2, 0)]);
}

#[test]
fn an_edited_extension_and_a_copied_course_keep_six_in_the_evening() {
    let school = School::new();
    let settings = |due: &str| AssignmentSettings {
        opens: "2026-01-01T09:00".into(),
        due: due.into(),
        ..homework("vector-add")
    };
    let create = |due| school.instructor.post(&school.path("/assignments"), &settings(due));
    assert!(create("2026-03-08T02:30").error(400, ErrorCode::BadRequest).contains("skip 02:30"));
    let setup: AssignmentSetup = create("2026-10-28T18:00").json();
    for (days, due) in [
        (1, "Thu 29 Oct 2026, 18:00 America/New_York (UTC-04:00)"),
        (7, "Wed 4 Nov 2026, 18:00 America/New_York (UTC-05:00)"),
    ] {
        let grant = json!({ "person": school.student.id(), "days": days });
        let all: Vec<GrantedExtension> = school
            .instructor
            .post(&school.path(&format!("/assignments/{}/extensions", setup.id)), &grant)
            .json();
        let own: Coursework = school.student.get(&school.path("/assignments")).json();
        assert_eq!((all.len(), &*all[0].due.text, &*own.assignments[0].closes.text), (1, due, due));
    }

    let copy = CourseCopy { title: "Next term".into(), shift_days: 91 };
    let copy: CourseEntry = school.instructor.post(&school.path("/copies"), &copy).json();
    let copied: Coursework = school.instructor.get(&format!("/api/courses/{}/assignments", copy.id)).json();
    let AssignmentView { due, items, is_extended, .. } = &copied.assignments[0];
    assert_eq!((&*due.local, &*items[0].version, is_extended), ("2027-01-27T18:00", "vector-add@1", &false));
    school.instructor.put(&school.path("/archived"), &Switch { on: true }).json::<Value>();
    create("2026-10-28T18:00").error(409, ErrorCode::Conflict);
}

fn start(lab: &Lab, user: &User) -> AssignmentView {
    user.post(&lab.of_assignment("/start"), &()).json()
}

#[test]
fn an_exam_runs_on_the_server_s_clock_with_each_student_s_own_time_and_seed() {
    let lab = Lab::new(|it| (it.rules.exam_minutes, it.instructions) = (Some(50), "Add them.".into()));
    let other = lab.add("other", Role::Student, &[]);
    lab.extend(json!({ "person": other.id(), "time_multiplier": 1.5 }));
    let before: AssignmentView = lab.student.get(&lab.of_assignment("")).json();
    assert_eq!((before.phase, before.items.len(), &*before.instructions), (Phase::Ready, 0, ""));
    lab.student.get(&lab.of_item("")).error(404, ErrorCode::NotFound);
    lab.send(&lab.student, &answer(Language::Wgsl, WGSL)).error(404, ErrorCode::NotFound);

    let first = start(&lab, &lab.student);
    assert_eq!(start(&lab, &lab.student).started, first.started);
    let minutes = |view: AssignmentView| (view.closes.at - view.started.unwrap().at) / 60_000;
    assert_eq!([first, start(&lab, &other)].map(minutes), [50, 75]);
    let expected = |user| {
        let receipt = lab.submit(user, &wrong()).entry.receipt;
        let cases = lab.staff_see::<Submission>(&lab.of_submission(&receipt, "")).report.unwrap().cases;
        cases.into_iter().find(|case| case.hidden).unwrap().mismatches[0].expected
    };
    let own = expected(&lab.student);
    assert_eq!(expected(&lab.student), own);
    assert_ne!(expected(&other), own);
}

#[test]
fn an_answer_that_was_not_submitted_when_time_ran_out_is_graded_even_after_a_crash() {
    let data = tempfile::tempdir().unwrap();
    let school = School::on(Server::start_in(data.path(), warpschool().arg("serve")));
    let lab = Lab::at(school, "vector-add", |it| it.rules.exam_minutes = Some(50));
    start(&lab, &lab.student);
    let draft = ExamAnswer { language: Language::Wgsl, source: WGSL.into() };
    let save = |lab: &Lab| lab.student.put(&lab.of_item("/draft"), &draft);
    save(&lab).json::<()>();
    lab.change(|it| it.due = from_now(0)).json::<AssignmentSetup>();

    let lab = restart(lab, data.path());
    eventually("the draft's grade", || (lab.grade() == "10 / 10").then_some(()));
    let work = lab.own_work();
    assert_eq!((work.submissions.len(), work.submissions[0].is_automatic), (1, true));
    assert!(save(&lab).error(409, ErrorCode::Conflict).contains("closed"));
}

#[test]
fn a_return_to_an_earlier_answer_is_submitted_when_time_runs_out() {
    let lab = Lab::new(|it| (it.rules.exam_minutes, it.rules.counts) = (Some(50), Counting::Last));
    start(&lab, &lab.student);
    lab.submit(&lab.student, WGSL);
    lab.submit(&lab.student, &wrong());
    let draft = ExamAnswer { language: Language::Wgsl, source: WGSL.into() };
    lab.student.put(&lab.of_item("/draft"), &draft).json::<()>();
    lab.change(|it| it.due = from_now(0)).json::<AssignmentSetup>();
    eventually("the draft's grade", || (lab.grade() == "10 / 10").then_some(()));
    assert_eq!(lab.own_work().submissions.len(), 3);
}

#[test]
fn more_days_are_refused_where_they_would_not_lengthen_a_started_exam() {
    let lab = Lab::new(|it| it.rules.exam_minutes = Some(20));
    let started = start(&lab, &lab.student).started.unwrap().at;
    let days = json!({ "person": lab.student.id(), "days": 1 });
    let refusal = lab.instructor.post(&lab.of_assignment("/extensions"), &days);
    assert!(refusal.error(409, ErrorCode::Conflict).contains("multiplier"));
    let granted = lab.extend(json!({ "person": lab.student.id(), "time_multiplier": 2.0 }));
    assert_eq!([granted[0].due.at, lab.own_work().assignment.due.at], [started + 40 * 60_000; 2]);
}
