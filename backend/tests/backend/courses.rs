//! Courses, their people and their rosters.

use serde_json::{Value, json};
use warpschool_api::ErrorCode;
use warpschool_classroom_api::{Course, CourseEntry, Link, Member, Role, RosterAction, RosterPlan};

use crate::school::{PASSWORD, School, User};

fn members(school: &School) -> Vec<Member> {
    school.instructor.get(&school.path("/members")).json()
}

/// What was done to whom, but for those who stayed as they were.
fn import(school: &School, route: &str, file: impl AsRef<[u8]>) -> Vec<(RosterAction, String)> {
    let plan: RosterPlan = school.instructor.upload("POST", &school.path(route), file.as_ref()).json();
    let changes = plan.changes.into_iter().map(|change| (change.action, change.handle));
    changes.filter(|(action, _)| !matches!(action, RosterAction::Unchanged | RosterAction::Keep)).collect()
}

#[test]
fn a_time_zone_is_named_by_a_city() {
    let School { instructor, student, .. } = School::new();
    let create =
        |user: &User, zone| user.post("/api/courses", &json!({ "title": "<b>GPU</b>", "time_zone": zone }));
    for zone in ["CST", "EST", "Mars/Olympus", "../../etc/localtime"] {
        assert!(create(&instructor, zone).error(400, ErrorCode::BadRequest).contains("no time zone"));
    }
    let id = create(&instructor, "america/new york").json::<CourseEntry>().id;
    let course: Course = instructor.get(&format!("/api/courses/{id}")).json();
    assert_eq!((&*course.title, &*course.time_zone), ("<b>GPU</b>", "America/New_York"));
    create(&student, "UTC").error(403, ErrorCode::Forbidden);
}

#[test]
fn a_join_code_admits_students_and_opens_no_one_elses_account() {
    let school = School::new();
    let switch = |on| school.instructor.put(&school.path("/joining"), &json!({ "on": on })).json::<()>();
    switch(true);
    let code = school.instructor.get(&school.path("")).json::<Course>().join_code.unwrap();
    assert_eq!(school.student.get(&school.path("")).json::<Course>().join_code, None);
    let typed = format!("{}-{} ", &code[..5], &code[5..]).to_lowercase();
    let sign_up = |email| {
        school.server.post(
            "/api/accounts",
            &json!({ "join_code": typed, "name": "Ada", "email": email, "password": PASSWORD }),
        )
    };
    let ada = User::of(&school.server, &sign_up("ada@example.edu"));
    assert_eq!(ada.get(&school.path("")).json::<Course>().role, Role::Student);
    import(&school, "/roster", "listed@example.edu");
    assert!(sign_up("Listed@example.edu").error(409, ErrorCode::Conflict).contains("invitation"));

    let drop = json!({ "role": "student", "sections": [], "is_dropped": true });
    school.instructor.put(&school.path(&format!("/members/{}", ada.id())), &drop).json::<()>();
    ada.get(&school.path("")).error(404, ErrorCode::NotFound);
    ada.post("/api/enrolments", &json!({ "join_code": code })).error(403, ErrorCode::Forbidden);
    switch(false);
    sign_up("late@example.edu").error(404, ErrorCode::NotFound);
}

#[test]
fn an_assistant_sees_the_students_of_their_sections() {
    let school = School::new();
    school.add("both", Role::Student, &[0, 1]);
    school.add("loose", Role::Student, &[]);
    let seen_by = |name, sections: &[usize]| {
        let members: Vec<Member> =
            school.add(name, Role::Assistant, sections).get(&school.path("/members")).json();
        members.into_iter().map(|member| member.account.name).collect::<Vec<_>>()
    };
    assert_eq!(seen_by("ta-a", &[0]), ["both", "student", "ta-a"]);
    assert_eq!(seen_by("ta-b", &[1]), ["both", "ta-b"]);
    assert_eq!(seen_by("ta-none", &[]), ["loose", "ta-none"]);
}

#[test]
fn the_student_view_and_the_archive_take_rights_away_and_give_them_back() {
    let school = School::new();
    let instructor = &school.instructor;
    let switch = |route, on| instructor.put(&school.path(route), &json!({ "on": on })).json::<()>();
    switch("/student-view", true);
    assert_eq!(instructor.get(&school.path("")).json::<Course>().role, Role::Student);
    instructor.get(&school.path("/members")).error(403, ErrorCode::Forbidden);
    switch("/student-view", false);

    switch("/archived", true);
    let add_section = || instructor.post(&school.path("/sections"), &json!({ "name": "C" }));
    assert!(add_section().error(409, ErrorCode::Conflict).contains("archived"));
    let copy: CourseEntry =
        instructor.post(&school.path("/copies"), &json!({ "title": "Next", "shift_days": 182 })).json();
    assert_eq!(instructor.get(&format!("/api/courses/{}", copy.id)).json::<Course>().sections.len(), 2);
    assert_eq!(instructor.get(&format!("/api/courses/{}/members", copy.id)).json::<Vec<Member>>().len(), 1);
    switch("/archived", false);
    assert_eq!(add_section().status(), 200);

    let leave = json!({ "role": "student", "sections": [], "is_dropped": false });
    instructor
        .put(&school.path(&format!("/members/{}", instructor.id())), &leave)
        .error(409, ErrorCode::Conflict);
    assert_eq!(instructor.get(&school.path("")).json::<Course>().role, Role::Instructor);
}

#[test]
fn a_second_import_changes_nothing_and_another_lms_makes_no_twins() {
    let school = School::new();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../classroom/rules/tests/rosters");
    let files = [
        "canvas-gradebook.csv",
        "moodle-grades.csv",
        "blackboard-gradecenter.xls",
        "brightspace-grades.csv",
        "excel-semicolon-cp1252.csv",
        "excel-title-row-bom.csv",
    ];
    let files = files.map(|name| std::fs::read(format!("{folder}/{name}")).unwrap());
    assert_eq!(import(&school, "/roster/preview", &files[0]).len(), 5);
    assert_eq!(members(&school).len(), 2, "a preview changes nothing");
    for file in &files {
        import(&school, "/roster", file);
        let before = members(&school);
        assert_eq!(import(&school, "/roster", file), []);
        assert_eq!((before.len(), members(&school)), (7, before));
    }
}

#[test]
fn dropping_is_asked_for_and_a_dropped_student_who_is_listed_again_is_back() {
    let school = School::new();
    let (student, ada) = (String::from("student@example.edu"), String::from("ada@example.edu"));
    assert_eq!(import(&school, "/roster", &ada), [(RosterAction::Add, ada.clone())]);
    assert_eq!(import(&school, "/roster?drop_unlisted=true", &ada), [(RosterAction::Drop, student.clone())]);
    school.student.get(&school.path("")).error(404, ErrorCode::NotFound);
    let back = import(&school, "/roster", "instructor@example.edu\nSTUDENT@example.edu");
    assert_eq!(
        back,
        [(RosterAction::Restore, student), (RosterAction::Skip, "instructor@example.edu".into())]
    );
    assert_eq!(school.student.get(&school.path("")).json::<Course>().role, Role::Student);

    let before = members(&school);
    for broken in [&b""[..], b"PK\x03\x04 not a workbook", b"Points,Total\n1,2\n"] {
        let reply = school.instructor.upload("POST", &school.path("/roster?drop_unlisted=true"), broken);
        reply.error(400, ErrorCode::BadRequest);
    }
    assert_eq!(members(&school), before);
}

#[test]
fn bare_logins_sign_in_and_ids_stay_text() {
    let school = School::new();
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section\n\"Doe, =Jane\",0042,000123,JDoe,b\n";
    assert_eq!(import(&school, "/roster", canvas), [(RosterAction::Add, "JDoe".into())]);
    let jane =
        || members(&school).into_iter().find(|member| member.login.as_deref() == Some("JDoe")).unwrap();
    assert_eq!((jane().lms_id.unwrap(), jane().sections), ("0042".into(), vec![school.sections[1].clone()]));

    let invitations = school.instructor.post(&school.path("/invitations"), &Value::Null).text();
    assert!(invitations.lines().all(|line| !line.trim_start_matches('"').starts_with('=')), "{invitations}");
    let path = invitations.lines().nth(1).unwrap().rsplit(',').next().unwrap().into();
    User::invited(&school.server, &Link { path, expires_at: 0 });
    assert_eq!(
        school.server.post("/api/session", &json!({ "handle": "jdoe", "password": PASSWORD })).status(),
        200
    );

    let registrar = "Name,Student ID,Email\n=Jane Doe,123,jane@example.edu\n";
    assert_eq!(import(&school, "/roster", registrar), [(RosterAction::Update, "jane@example.edu".into())]);
    assert_eq!(
        (jane().account.email.unwrap(), jane().student_number.unwrap()),
        ("jane@example.edu".into(), "000123".into())
    );
}

#[test]
fn a_section_stays_the_same_when_excel_drops_its_zeros() {
    let school = School::new();
    let list = |section| import(&school, "/roster", format!("Email,Section\nada@example.edu,{section}\n"));
    assert_eq!(list("001").len(), 1);
    for section in ["1", "=\"001\""] {
        assert_eq!(list(section), [], "{section}");
    }
}

#[test]
fn a_list_of_logins_and_a_list_of_addresses_make_no_twins() {
    let school = School::new();
    import(&school, "/roster", "Name,Email,Login\n,ada@example.edu,\nBo Rey,,bo\nCy Oh,cy@example.edu,\n");
    let second = "Name,Email,Login\nAda Lund,,ada\nBo Rey,bo@example.edu,\nCy Young,,cy\n";
    let expected =
        [(RosterAction::Add, "cy"), (RosterAction::Update, "ada"), (RosterAction::Update, "bo@example.edu")];
    assert_eq!(import(&school, "/roster", second), expected.map(|(action, it)| (action, it.to_owned())));
    assert_eq!(import(&school, "/roster", second), []);
}
