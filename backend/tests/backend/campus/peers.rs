//! Against `oidc-provider-mock` and `lti1p3platform`, which tests/campus/ serves.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::browser::{fetch, field, post_form};
use super::*;
use crate::server::eventually;

struct Peer {
    process: Child,
    address: String,
}

impl Peer {
    fn start(script: &str, arguments: &[&str]) -> Self {
        // The Python that has tests/requirements.txt need not be the first on PATH.
        let path = std::env::var_os("PATH").unwrap();
        let tools = std::env::split_paths(&path).find(|folder| folder.join("oidc-provider-mock").exists());
        let mut python = Command::new(tools.expect("`./x test` installs oidc-provider-mock").join("python"));
        python
            .args(["-B", &format!("{}/../tests/campus/{script}", env!("CARGO_MANIFEST_DIR"))])
            .args(arguments);
        let mut process = python.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let address =
            BufReader::new(process.stdout.take().unwrap()).lines().next().expect("it starts").unwrap();
        Self { process, address }
    }

    fn get(&self, path: &str) -> Reply {
        fetch("GET", &format!("{}{path}", self.address), &[], "")
    }

    fn launch(&self, browser: &mut Browser, user: &str, place: &str) -> Arrival {
        let login = browser.get(self.get(&format!("/open?user={user}&place={place}")).header("location"));
        let form = fetch("GET", login.header("location"), &[], "");
        browser.arrive(browser.post_token(&field(&form, "id_token"), &field(&form, "state"))).json()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // Waiting closes its standard input, which ends it.
        self.process.wait().unwrap();
    }
}

#[test]
fn anothers_provider_signs_in() {
    let provider = Peer::start("provider.py", &[]);
    let school = school_with_provider(&provider.address);
    let claims = json!({ "name": "Ada Lund", "email": "ada@example.edu", "email_verified": true });
    fetch(
        "PUT",
        &format!("{}/users/1", provider.address),
        &[("content-type", "application/json")],
        &claims.to_string(),
    );
    let answer = |fields: &[(&str, &str)]| {
        let mut browser = Browser::new(&school.server);
        let back = post_form(browser.get("/oidc/login").header("location"), fields);
        let reply = browser.get(back.header("location"));
        browser.arrive(reply)
    };
    let account = answer(&[("sub", "1")]).json::<Arrival>().account.unwrap();
    assert_eq!([&account.name, account.handle()], ["Ada Lund", "ada@example.edu"]);
    assert_refused(&answer(&[("action", "deny")]), "did not sign you in");
}

#[test]
fn anothers_platform_links_launches_lists_and_takes_a_score() {
    let school = School::new();
    let lms = Peer::start("lms.py", &[&format!("http://{}", school.server.address)]);
    register(&school, &registration(&lms.address));
    let assignment = launches::assign(&school);

    let mut teacher = Browser::of(&school.instructor);
    lms.launch(&mut teacher, "tess", "new");
    teacher.choose(Some(ArrivalChoice::PresentAccount)).json::<Arrival>();
    teacher.choose(Some(ArrivalChoice::Course { id: school.course.clone() })).json::<Arrival>();
    let form = teacher.get(&format!("/lti/return?ticket={}&assignment={assignment}", teacher.ticket));
    assert_eq!(
        post_form(&format!("{}/links", lms.address), &[("JWT", &field(&form, "JWT"))]).text(),
        "<p>Linked: Week 1</p>"
    );

    // Five people, two to a page.
    let plan: RosterPlan = school.instructor.post(&school.path("/lms/roster"), &()).json();
    let added = plan.changes.iter().filter(|it| it.action == RosterAction::Add).map(|it| &it.name);
    assert_eq!(added.collect::<Vec<_>>(), ["Ada", "Ben", "Cyd", "Dee"]);

    let mut ada = Browser::new(&school.server);
    let next = format!("/courses/{}/assignments/{assignment}", school.course);
    assert_eq!(lms.launch(&mut ada, "ada", "0").step, ArrivalStep::Done { next: next.clone() });
    let item = &ada.user().get(&format!("/api{next}")).json::<AssignmentView>().items[0].id;
    let answer = json!({ "key": "1", "language": "wgsl", "source": crate::answers::WGSL });
    ada.user().post(&school.path(&format!("/items/{item}/submissions")), &answer).json::<Receipt>();
    let score = eventually("a score", || lms.get("/gradebook").json::<Vec<Value>>().pop());
    assert_eq!(
        [&score["userId"], &score["scoreGiven"], &score["column"]],
        [&json!("ada"), &json!(10.0), &json!("Week 1")]
    );
}
