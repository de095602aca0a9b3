//! Scores on their way to an LMS.

use std::time::Duration;

use super::*;
use crate::campus::{Canned, Mock, claim, register, registration};
use crate::server::{Server, warpschool};
use crate::studio::Desk;

/// It has a query, as Moodle's have.
const SCORES: &str = "/columns/7/scores?type_id=1";

struct Linked {
    lab: Lab,
    lms: Mock,
    /// The route of the LMS's registration.
    platform: String,
}

impl Linked {
    fn new(lab: Lab) -> Self {
        let lms = Mock::start();
        let platform = register(&lab, &registration(&lms.address));
        lms.link(&lab, &lab.course, "gpu-101");
        Self { lab, lms, platform }
    }

    /// A student follows the assignment's link, whose column is at this server.
    fn student_from(&self, name: &str, address: &str) -> User {
        let mut claims = self.lms.student(name);
        claims[claim("lti/claim/custom")] = json!({ "warpschool_assignment": self.lab.assignment });
        claims[claim("lti-ags/claim/endpoint")]["lineitem"] = format!("{address}/columns/7?type_id=1").into();
        self.lms.admit(&self.lab.server, claims).0
    }

    fn student(&self, name: &str) -> User {
        self.student_from(name, &self.lms.address)
    }

    fn mark(&self, student: &User, mut marks: Value) {
        marks["revision"] = self.lab.work_of(student).marks.map_or(0, |it| it.revision).into();
        self.lab.mark(&self.lab.instructor, student, marks).json::<ItemWork>();
    }

    fn give(&self, student: &User, points: f64) {
        self.mark(student, json!({ "override_points": points, "reason": "Oral exam" }));
    }

    /// Waits until the LMS has taken just these points, in this order. With none, a score clears its cell.
    #[track_caller]
    fn expect(&self, points: &[Option<f64>]) {
        eventually("a score", || (self.lms.memory().scores.len() >= points.len()).then_some(()));
        let taken: Vec<_> = self.lms.memory().scores.iter().map(|it| it["scoreGiven"].as_f64()).collect();
        assert_eq!(taken, points);
    }

    fn status_when(&self, holds: impl Fn(&LmsStatus) -> bool) -> LmsStatus {
        eventually("the LMS's status", || Some(self.lab.staff_see(&self.lab.path("/lms"))).filter(&holds))
    }

    fn send_again(&self) {
        self.lab.instructor.post(&self.lab.path("/lms/resendings"), &Resending::default()).json::<()>();
    }
}

#[test]
fn a_score_waits_for_release_and_follows_every_change() {
    let school = School::new();
    let (first, mended) = {
        let mut desk = Desk::new(&school, "Lengths");
        let first = desk.publish();
        desk.replace("exercise.toml", "n = 769", "n = 1500");
        (first, desk.publish())
    };
    let linked = Linked::new(Lab::at(school, &first.key, |it| {
        (it.closes, it.rules.penalty_per_day) = (Some(from_now(100 * HOUR)), 10.0);
    }));
    let (lab, ada) = (&linked.lab, linked.student("ada"));
    let mut sent = Vec::new();
    let mut then = |points| {
        sent.push(points);
        linked.expect(&sent);
    };
    let solution = include_str!("../../../../authoring/templates/kernel/solution.wgsl");
    lab.submit(&ada, &changed(solution, "i < params.n", "i < min(params.n, 1024u)"));
    // An excusal shows at once, so the LMS would have had the points before it, if they were not withheld.
    linked.mark(&ada, json!({ "is_excused": true }));
    then(None);
    assert_eq!(linked.lms.memory().scores[0]["comment"], "Excused in Warpschool.");
    lab.release();
    linked.mark(&ada, json!({}));
    then(Some(10.0));

    lab.change(|it| it.due = from_now(-HOUR)).json::<AssignmentSetup>();
    then(Some(9.0));
    lab.extend(json!({ "section": lab.sections[1], "days": 1 }));
    let moved =
        MemberChange { role: Role::Student, sections: vec![lab.sections[1].clone()], is_dropped: false };
    lab.instructor.put(&lab.path(&format!("/members/{}", ada.id())), &moved).json::<()>();
    then(Some(10.0));

    let regrade: Regrade =
        lab.instructor.post(&lab.of_item("/regrades"), &json!({ "exercise": mended.key })).json();
    let path = lab.path(&format!("/regrades/{}", regrade.id));
    eventually("the regrade", || {
        (lab.staff_see::<Regrade>(&path).state == RegradeState::Ready).then_some(())
    });
    for (on, points) in [(true, 6.0), (false, 10.0)] {
        lab.instructor.put(&format!("{path}/applied"), &Switch { on }).json::<Regrade>();
        then(Some(points));
    }
    linked.give(&ada, 7.5);
    then(Some(7.5));
    lab.instructor.put(&lab.of_assignment("/released"), &Switch { on: false }).json::<()>();
    then(None);

    let memory = linked.lms.memory();
    let requests: Vec<_> = memory.seen.iter().filter(|it| it.target == SCORES).collect();
    assert_eq!(requests.len(), memory.scores.len(), "none came within the same second as the last");
    assert_eq!(requests[1].headers["content-type"], "application/vnd.ims.lis.v1.score+json");
    let score = &memory.scores[1];
    assert_eq!(
        [&score["userId"], &score["activityProgress"], &score["gradingProgress"]],
        ["ada", "Completed", "FullyGraded"]
    );
    assert_eq!(score["scoreMaximum"], 10.0);
    assert!(score["timestamp"].as_str().is_some_and(|time| time.len() == 29 && time.ends_with("+00:00")));
}

#[test]
fn an_lms_that_throttles_or_fails_delays_a_score_and_loses_none() {
    let linked = Linked::new(Lab::new(|_| {}));
    let (lab, lms, ada) = (&linked.lab, &linked.lms, linked.student("ada"));
    lab.release();
    lms.memory()
        .faults
        .extend([Canned::new(429, "Slow down").header("retry-after", 3), Canned::new(409, "")]);
    linked.give(&ada, 1.0);
    linked.expect(&[Some(1.0)]);
    let times: Vec<_> = lms.memory().seen.iter().filter(|it| it.target == SCORES).map(|it| it.at).collect();
    assert!(times.len() == 3 && times[1] - times[0] >= Duration::from_secs(3));

    lms.answer(SCORES, Canned::new(403, "403 Forbidden (Rate Limit Exceeded)"));
    linked.give(&ada, 2.0);
    let status = linked.status_when(|it| it.links[0].problem.is_some() && !it.problems.is_empty());
    assert!(status.assignments[0].waiting == 1 && !status.problems[0].is_refused);

    // The token is revoked, and at first no other is given.
    lms.answer("/token", Canned::new(400, "invalid_client"));
    lms.answer(SCORES, Canned::new(401, ""));
    linked.status_when(|it| it.links[0].problem.as_ref().is_some_and(|it| it.contains("invalid_client")));
    lms.memory().answers.clear();
    let mended = LmsRegistration { token_audience: Some("the tokens".into()), ..registration(&lms.address) };
    lab.administrator.put(&linked.platform, &mended).json::<()>();
    linked.send_again();
    linked.expect(&[Some(1.0), Some(2.0)]);
    assert_eq!(linked.status_when(|it| it.assignments[0].sent == 1).links[0].problem, None);
    let audience = |body: &str| {
        let assertion = body.split('&').find_map(|it| it.strip_prefix("client_assertion=")).unwrap();
        jsonwebtoken::dangerous::insecure_decode_claims::<Value>(assertion).unwrap()["aud"].clone()
    };
    let asked: Vec<_> =
        lms.memory().seen.iter().filter(|it| it.target == "/token").map(|it| audience(&it.body)).collect();
    assert_eq!(asked[0], format!("{}/token", lms.address));
    assert!(asked.contains(&json!("the tokens")));
}

#[test]
fn a_column_that_keeps_failing_lets_the_others_go_first() {
    let linked = Linked::new(Lab::new(|it| it.due = from_now(-HOUR)));
    let (lab, lms) = (&linked.lab, &linked.lms);
    let members: Vec<_> = (0..60).map(|id| json!({ "user_id": id, "roles": ["Learner"] })).collect();
    lms.answer("/members", Canned::new(200, json!({ "members": members })));
    lab.instructor.post(&lab.path("/lms/roster"), &()).json::<RosterPlan>();
    linked.student("ada");
    lms.answer(SCORES, Canned::new(500, "Oops"));
    lab.release();
    linked.status_when(|it| it.links[0].problem.is_some() && it.assignments[0].waiting == 61);

    linked.student_from("ada", &format!("{}/other", lms.address));
    assert_eq!(linked.status_when(|it| it.assignments[0].sent == 61).assignments[0].waiting, 61);
}

#[test]
fn a_refusal_is_shown_and_no_token_leaves_the_registration() {
    let linked = Linked::new(Lab::new(|it| it.due = from_now(-HOUR)));
    let (lab, elsewhere) = (&linked.lab, Mock::start());
    linked.student_from("ada", &elsewhere.address);
    lab.release();
    let refusal = |words| {
        linked.status_when(|it| it.problems.iter().any(|it| it.is_refused && it.message.contains(words)))
    };
    refusal("does not list");
    assert!(elsewhere.memory().seen.is_empty());

    // The LMS does not list that column, so another takes its place.
    linked.lms.memory().faults.push_back(Canned::new(422, "User not found in course or is not a student"));
    lab.instructor.post(&lab.of_assignment("/lms-column"), &()).json::<()>();
    let status = refusal("422: User not found");
    assert_eq!(
        (status.assignments[0].columns, status.assignments[0].refused, &*status.problems[0].student),
        (1, 1, "ada")
    );
    linked.send_again();
    // Missing work is 0 once it is released.
    linked.expect(&[Some(0.0)]);
    assert_eq!(linked.lms.memory().seen.last().unwrap().target, "/columns/added/scores");

    lab.instructor.delete(&lab.path("/lms")).json::<()>();
    assert!(linked.status_when(|it| it.links.is_empty()).problems.is_empty());
}

#[test]
fn several_servers_send_each_score_once_also_after_a_crash() {
    let postgres = crate::postgres::Postgres::start();
    let folder = tempfile::tempdir().unwrap();
    let start =
        || Server::start_in(folder.path(), warpschool().args(["serve", "--database-url", &postgres.url()]));
    let Linked { lab, lms, .. } = {
        let linked = Linked::new(Lab::at(School::on(start()), "vector-add", |it| it.due = from_now(-HOUR)));
        let members: Vec<_> = (0..120).map(|id| json!({ "user_id": id, "roles": ["Learner"] })).collect();
        linked.lms.answer("/members", Canned::new(200, json!({ "members": members })));
        linked.lab.instructor.post(&linked.lab.path("/lms/roster"), &()).json::<RosterPlan>();
        linked.student("ada");
        linked.lms.answer(SCORES, Canned::new(503, "Maintenance").header("retry-after", 600));
        linked.lab.release();
        linked.status_when(|it| it.links[0].problem.is_some() && it.assignments[0].waiting == 121);
        linked
    };
    let cookie = lab.administrator.cookie.clone();
    drop(lab);

    lms.memory().answers.clear();
    lms.memory().seen.clear();
    let servers = [start(), start()].map(std::sync::Arc::new);
    // Saving the registration ends the pause.
    let administrator = User { cookie, ..User::visitor(&servers[0]) };
    let id = administrator.get("/api/administration/lms").json::<LmsAdministration>().platforms.remove(0).id;
    administrator.put(&format!("/api/administration/lms/{id}"), &registration(&lms.address)).json::<()>();
    eventually("every score", || (lms.memory().scores.len() >= 121).then_some(()));
    drop((administrator, servers));
    let memory = lms.memory();
    let students: std::collections::HashSet<_> = memory.scores.iter().map(|it| &it["userId"]).collect();
    assert_eq!((students.len(), memory.seen.iter().filter(|it| it.target == SCORES).count()), (121, 121));
}
