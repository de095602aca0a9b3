//! From an LMS into a course, and links back.

use warpschool_api::ErrorCode;

use super::browser::{encoded, fetch, field, post_form, redirected};
use super::*;

pub fn assign(school: &School) -> String {
    let settings = json!({
        "title": "Week 1", "is_published": true, "opens": "2020-01-01T09:00", "due": "2100-01-01T09:00",
        "rules": { "hidden_feedback": "points" }, "items": [{ "exercise": "vector-add" }],
    });
    school.instructor.post(&school.path("/assignments"), &settings).json::<AssignmentSetup>().id
}

#[test]
fn a_login_comes_by_get_or_post_and_leaves_a_frame() {
    let (school, mock) = campus();
    // Hosted sites share an issuer.
    let other = LmsRegistration {
        client_id: "other".into(),
        deployments: vec![" 7 ".into()],
        ..registration(&mock.address)
    };
    register(&school, &other);
    let refusal = |it: &LmsRegistration| school.administrator.post("/api/administration/lms", it);
    refusal(&other).error(409, ErrorCode::Conflict);
    assert_refused(
        &refusal(&LmsRegistration { token_url: "http://lms.example.edu/token".into(), ..other }),
        "token URL",
    );

    let url = Browser::new(&school.server).url("/lti/login");
    let login = |more: &[(&str, &str)]| {
        let common = [
            ("iss", &*mock.address),
            ("login_hint", "A b&c"),
            ("target_link_uri", "x"),
            ("lti_message_hint", "{\"é\"}"),
        ];
        post_form(&url, &[&common, more].concat())
    };
    let asked = redirected(&login(&[("client_id", CLIENT)]));
    let fields =
        ["scope", "response_type", "response_mode", "prompt", "client_id", "login_hint", "lti_message_hint"];
    assert_eq!(
        fields.map(|name| &asked[name]),
        ["openid", "id_token", "form_post", "none", CLIENT, "A b&c", "{\"é\"}"]
    );
    assert_eq!(asked["redirect_uri"], url.replace("login", "launch"));
    for name in ["lti_deployment_id", "deployment_id"] {
        assert_eq!(redirected(&login(&[(name, "7")]))["client_id"], "other");
    }
    assert_refused(&login(&[]), "several registrations");
    assert_refused(&login(&[("client_id", "third")]), "No LMS is registered");
    assert_refused(&post_form(&url, &[("iss", &mock.address)]), "login_hint");

    let query = encoded(&[
        ("iss", &mock.address),
        ("client_id", CLIENT),
        ("login_hint", "\"><b>"),
        ("target_link_uri", "x"),
    ]);
    let framed = fetch("GET", &format!("{url}?{query}"), &[("sec-fetch-dest", "iframe")], "");
    assert!(framed.text().contains("target=\"_blank\"") && !framed.text().contains("<b>"));
    assert_eq!(
        (framed.status(), framed.header("x-frame-options"), framed.header("set-cookie")),
        (200, "", "")
    );
}

#[test]
fn a_launch_enrols_by_the_role_in_the_course() {
    let (school, mock) = campus();
    let launch = |name: &str, roles: &[&str]| {
        let mut browser = Browser::new(&school.server);
        browser.launch(&mock, with(mock.student(name), &claim("lti/claim/roles"), json!(roles)))
    };
    let role = |name: &str| members(&school).into_iter().find(|it| it.account.name == name).map(|it| it.role);
    let assistant = "http://purl.imsglobal.org/vocab/lis/v2/membership/Instructor#TeachingAssistant";
    let elsewhere = "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor";
    launch("tom", &[INSTRUCTOR, assistant]);
    launch("ada", &[elsewhere, LEARNER]);
    assert_refused(&launch("dean", &[elsewhere]), "no role");
    assert_refused(&launch("guest", &[]), "no role");
    assert_eq!(["tom", "ada", "dean"].map(role), [Some(Role::Assistant), Some(Role::Student), None]);

    launch("tom", &[LEARNER]);
    let ada = mock.admit(&school.server, mock.student("ada")).0;
    let change = |role: Role, is_dropped: bool| {
        let change = MemberChange { role, sections: Vec::new(), is_dropped };
        school.instructor.put(&school.path(&format!("/members/{}", ada.id())), &change).json::<()>();
        launch("ada", &[LEARNER]);
        ada.get(&school.path("")).json::<Course>().role
    };
    assert_eq!(
        [change(Role::Assistant, false), change(Role::Student, true)],
        [Role::Assistant, Role::Student]
    );
    launch("instructor", &[LEARNER]);
    assert_eq!(["tom", "instructor"].map(role), [Some(Role::Student), Some(Role::Instructor)]);

    let without = |name: &str| with(mock.student("bare"), name, Value::Null);
    assert_eq!(mock.admit(&school.server, without(&claim("lti/claim/context"))).1, "/courses");
    let nameless = with(with(without("name"), "email", Value::Null), "sub", "n".into());
    assert!(mock.admit(&school.server, nameless).0.account.name.starts_with("Unnamed"));
    let early = with(mock.student("ben"), &claim("lti/claim/context"), json!({ "id": "new" }));
    assert_refused(&Browser::new(&school.server).launch(&mock, early), "not set up in Warpschool yet");

    let mut newcomer = Browser::new(&school.server);
    newcomer.launch(&mock, mock.teacher("tess", "new"));
    let step = newcomer.choose(Some(ArrivalChoice::NewAccount)).json::<Arrival>().step;
    assert_eq!(step, ArrivalStep::Course { title: "GPU 101".into(), courses: Vec::new(), may_create: true });
    newcomer
        .choose(Some(ArrivalChoice::Course { id: school.course.clone() }))
        .error(404, ErrorCode::NotFound);
    let settings = CourseSettings { title: "Mine".into(), time_zone: "UTC".into() };
    newcomer.choose(Some(ArrivalChoice::NewCourse { settings })).json::<Arrival>();
    assert_eq!(newcomer.user().get("/api/courses").json::<Vec<CourseEntry>>()[0].title, "Mine");
}

#[test]
fn a_deep_link_has_a_column_and_survives_a_copy_of_both_courses() {
    let (school, mock) = campus();
    let assignment = assign(&school);
    let asking = |claims: Value, address: &str| {
        let settings =
            json!({ "deep_link_return_url": address, "accept_types": ["ltiResourceLink"], "data": "opaque" });
        let claims = with(claims, &claim("lti/claim/message_type"), "LtiDeepLinkingRequest".into());
        with(claims, &claim("lti-dl/claim/deep_linking_settings"), settings)
    };
    let (teacher, back) = (mock.teacher("instructor", "gpu-101"), format!("{}/back", mock.address));
    let mut browser = Browser::new(&school.server);
    assert_refused(
        &browser.launch(&mock, asking(teacher.clone(), "https://other.example/")),
        "does not list",
    );
    assert_refused(
        &browser.launch(&mock, asking(mock.student("ada"), &back)),
        "Only the course's instructors",
    );
    browser.launch(&mock, asking(teacher, &back)).json::<Arrival>();
    let chosen = format!("/lti/return?ticket={}&assignment={assignment}", browser.ticket);
    assert_refused(&Browser::of(&school.instructor).get(&chosen), "another browser");
    let answer: Value =
        jsonwebtoken::dangerous::insecure_decode_claims(field(&browser.get(&chosen), "JWT")).unwrap();
    assert_refused(&browser.get(&chosen), "used already");
    assert_eq!(
        [&answer["iss"], &answer["aud"], &answer[claim("lti-dl/claim/data")]],
        [CLIENT, &mock.address, "opaque"]
    );
    let item = &answer[claim("lti-dl/claim/content_items")][0];
    assert_eq!(
        item["lineItem"],
        json!({ "label": "Week 1", "scoreMaximum": 10.0, "resourceId": assignment })
    );

    let mut course = school.course.clone();
    for term in ["spring", "autumn"] {
        let copy = school
            .instructor
            .post(&format!("/api/courses/{course}/copies"), &json!({ "title": term, "shift_days": 0 }));
        course = copy.json::<CourseEntry>().id;
        mock.link(&school, &course, term);
        let claims = with(mock.student("ada"), &claim("lti/claim/context"), json!({ "id": term }));
        let (ada, page) =
            mock.admit(&school.server, with(claims, &claim("lti/claim/custom"), item["custom"].clone()));
        assert!(page.starts_with(&format!("/courses/{course}/assignments/")) && !page.contains(&assignment));
        assert_eq!(ada.get(&format!("/api{page}")).json::<AssignmentView>().title, "Week 1");
    }
}

#[test]
fn a_form_may_come_after_its_headers() {
    use std::io::{Read, Write};

    let (server, form) = (crate::server::Server::start(&[]), "error=too-slow");
    let mut connection = std::net::TcpStream::connect(&server.address).unwrap();
    let head = format!("Host: localhost\r\nConnection: close\r\nContent-Length: {}", form.len());
    write!(connection, "POST /lti/launch HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
    std::thread::sleep(std::time::Duration::from_millis(300));
    connection.write_all(form.as_bytes()).unwrap();
    let mut reply = String::new();
    connection.read_to_string(&mut reply).unwrap();
    assert!(reply.contains("The LMS did not sign you in: too-slow"), "{reply}");
}
