//! Accounts, as a browser and a script use them.

use std::sync::Arc;

use serde_json::{Value, json};
use warpschool_api::ErrorCode;
use warpschool_classroom_api::{ApiToken, Link, People, Role, Session};

use crate::school::{PASSWORD, School, User, new_course, use_link};
use crate::server::{Reply, Server, warpschool};

fn sign_in(server: &Server, handle: &str, password: &str) -> Reply {
    server.post("/api/session", &json!({ "handle": handle, "password": password }))
}

fn is_signed_in(user: &User) -> bool {
    user.get("/api/session").json::<Session>().account.is_some()
}

#[test]
fn the_first_link_works_once_and_no_secret_is_stored() {
    let data = tempfile::tempdir().unwrap();
    let start = || Arc::new(Server::start_in(data.path(), warpschool().arg("serve")));
    let stale = start().setup_token.clone().unwrap();
    let server = start();
    let take = |token: &str, password: &str| {
        server.post(
            "/api/links/use",
            &json!({ "token": token, "password": password, "name": "M", "email": "m@example.edu" }),
        )
    };
    let token = server.setup_token.clone().unwrap();
    take(&stale, PASSWORD).error(404, ErrorCode::NotFound);
    assert!(take(&token, "short").error(400, ErrorCode::BadRequest).contains("10 characters"));
    let administrator = User::administrator(&server);
    assert!(administrator.account.is_administrator);
    take(&token, PASSWORD).error(404, ErrorCode::NotFound);
    assert_eq!(start().setup_token, None);

    let files =
        std::fs::read_dir(data.path()).unwrap().flat_map(|file| std::fs::read(file.unwrap().path()).unwrap());
    let stored = String::from_utf8_lossy(&files.collect::<Vec<_>>()).into_owned();
    assert!(stored.contains("$argon2id$"));
    for secret in [PASSWORD, &token, administrator.cookie.split_once('=').unwrap().1] {
        assert!(!stored.contains(secret));
    }

    let printed =
        warpschool().args(["link", "ADMIN@example.edu", "--data"]).arg(data.path()).output().unwrap();
    let link = Link { path: String::from_utf8(printed.stdout).unwrap(), expires_at: 0 };
    assert!(User::invited(&server, &link).account.is_administrator);
}

#[test]
fn a_cookie_is_kept_from_scripts_and_from_other_sites() {
    let School { server, student, .. } = School::new();
    let form = json!({ "handle": " Student@Example.edu ", "password": PASSWORD }).to_string();
    let headers = [
        ("content-type", "application/json"),
        ("origin", "https://gpu.example.edu"),
        ("sec-fetch-site", "same-origin"),
    ];
    let reply = server.send("POST", "/api/session", &headers, &form);
    for attribute in ["HttpOnly", "SameSite=Lax", "Secure"] {
        assert!(reply.header("set-cookie").contains(attribute), "{attribute}");
    }
    for foreign in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "http://other.example"),
        ("origin", "null"),
    ] {
        let reply = server.send("DELETE", "/api/session", &[("cookie", &student.cookie), foreign], "");
        assert!(reply.error(403, ErrorCode::Forbidden).contains("another site"));
        server.send("POST", "/api/session", &[headers[0], foreign], &form).error(403, ErrorCode::Forbidden);
    }
    assert!(is_signed_in(&student));
    student.delete("/api/session").json::<Session>();
    assert!(!is_signed_in(&student));
}

#[test]
fn guesses_are_throttled_and_tell_nothing() {
    let School { server, .. } = School::new();
    let guess = |handle| sign_in(&server, handle, "not the password");
    assert_eq!(guess("nobody@example.edu").text(), guess("student@example.edu").text());
    let refusal = (0..40).map(|_| guess("STUDENT@example.edu")).find(|reply| reply.status() != 403).unwrap();
    refusal.error(429, ErrorCode::RateLimited);
    assert!(!refusal.header("retry-after").is_empty());
    assert_eq!(sign_in(&server, "instructor@example.edu", PASSWORD).status(), 200);
}

#[test]
fn a_token_serves_scripts_until_it_is_revoked_or_the_password_is_reset() {
    let school = School::new();
    let (server, student) = (&school.server, &school.student);
    let make = || student.post("/api/account/tokens", &json!({ "name": "laptop" })).json::<ApiToken>();
    let call = |token: &ApiToken, method, path| {
        let bearer = format!("Bearer {}", token.secret.as_ref().unwrap());
        let body = if method == "POST" { r#"{"name":"more"}"# } else { "" };
        server.send(method, path, &[("authorization", &bearer), ("content-type", "application/json")], body)
    };
    let (first, second) = (make(), make());
    assert_eq!(call(&first, "GET", "/api/session").json::<Session>().account.unwrap().id, student.id());
    call(&first, "POST", "/api/account/tokens").error(403, ErrorCode::Forbidden);
    assert!(
        student.get("/api/account/tokens").json::<Vec<ApiToken>>().iter().all(|token| token.secret.is_none())
    );
    let revoke = format!("/api/account/tokens/{}", first.id);
    school.instructor.delete(&revoke).error(404, ErrorCode::NotFound);
    student.delete(&revoke).json::<()>();
    call(&first, "GET", "/api/courses").error(401, ErrorCode::SignedOut);

    let link = school.instructor.post(&school.path(&format!("/members/{}/link", student.id())), &());
    let renewed = User::of(server, &use_link(server, &link.json(), "another password"));
    assert!(!is_signed_in(student));
    call(&second, "GET", "/api/courses").error(401, ErrorCode::SignedOut);
    sign_in(server, "student@example.edu", PASSWORD).error(403, ErrorCode::Forbidden);

    let other = User::of(server, &sign_in(server, "student@example.edu", "another password"));
    let change =
        |old| renewed.put("/api/account/password", &json!({ "old": old, "new": "a third password" }));
    change("a wrong one").error(403, ErrorCode::Forbidden);
    change("another password").json::<()>();
    assert!(is_signed_in(&renewed) && !is_signed_in(&other));
}

#[test]
fn an_instructor_gets_no_link_that_opens_more_than_their_course() {
    let school = School::new();
    let (rival, course) = new_course(&school.administrator, "rival");
    let add = |handle: &str| {
        let member = json!({ "name": "", "handle": handle, "role": "student" });
        let added = rival.post(&format!("/api/courses/{course}/members"), &member).json::<Value>();
        rival.post(&format!("/api/courses/{course}/members/{}/link", added["id"].as_str().unwrap()), &())
    };
    for victim in ["admin@example.edu", "instructor@example.edu", "student@example.edu"] {
        add(victim).error(403, ErrorCode::Forbidden);
    }
    // A link that was fair when it was given stops working once its account gains rights elsewhere.
    let link: Link = add("late@example.edu").json();
    let assistant = json!({ "name": "Late", "handle": "late@example.edu", "role": Role::Assistant });
    school.instructor.post(&school.path("/members"), &assistant).json::<Value>();
    use_link(&school.server, &link, PASSWORD).error(404, ErrorCode::NotFound);
}

#[test]
fn a_setting_or_a_flag_closes_anonymous_runs() {
    let school = School::new();
    let run = |user: &User| {
        user.post("/api/exercises/vector-add/runs", &json!({ "language": "wgsl", "source": "" }))
    };
    let visitor = User::visitor(&school.server);
    assert_eq!(run(&visitor).status(), 200);
    school
        .administrator
        .put("/api/administration/settings", &json!({ "anonymous_runs": false }))
        .json::<()>();
    assert!(run(&visitor).error(401, ErrorCode::SignedOut).contains("Sign in"));
    assert_eq!((run(&school.student).status(), visitor.get("/api/catalogue").status()), (200, 200));
    let closed = Arc::new(Server::start(&["--no-anonymous-runs"]));
    run(&User::visitor(&closed)).error(401, ErrorCode::SignedOut);
}

#[test]
fn a_persons_data_is_exported_and_erased() {
    let school = School::new();
    let (administrator, student) = (&school.administrator, &school.student);
    student
        .put("/api/drafts/saxpy", &json!({ "language": "cuda", "base": 0, "source": "// my work" }))
        .json::<Value>();
    let path = format!("/api/administration/people/{}", student.id());
    let export = administrator.get(&format!("{path}/export"));
    let all: Value = export.json();
    assert_eq!(
        (&all["drafts"][0]["source"], &all["courses"][0]["member_sections"][0]["name"]),
        (&json!("// my work"), &json!("A"))
    );
    assert!(!export.text().contains("argon2"));
    let of_course = school.instructor.get(&school.path(&format!("/members/{}/export", student.id()))).text();
    assert!(of_course.contains("student@example.edu") && !of_course.contains("my work"));

    administrator.post(&format!("{path}/erasure"), &()).json::<()>();
    assert!(!is_signed_in(student));
    assert_eq!(administrator.get("/api/administration/people?search=STUD").json::<People>().total, 0);
    assert!(!school.instructor.get(&school.path("/members")).text().contains("student@"));
    let own = format!("/api/administration/people/{}/erasure", administrator.id());
    administrator.post(&own, &()).error(400, ErrorCode::BadRequest);
}

#[test]
fn hashing_passwords_leaves_no_memory_behind() {
    let server = Server::start(&[]);
    let before = server.megabytes("VmRSS");
    for student in 0..24 {
        sign_in(&server, &format!("s{student}@example.edu"), PASSWORD).error(403, ErrorCode::Forbidden);
    }
    let after = server.megabytes("VmRSS");
    assert!(after < before + 40, "from {before} MB to {after} MB");
}
