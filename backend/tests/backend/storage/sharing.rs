//! Two servers on one PostgreSQL.

use std::sync::Arc;

use serde_json::{Value, json};
use warpschool_api::{ErrorCode, Language};
use warpschool_classroom_api::{AssignmentSetup, ItemWork, Receipt};

use super::*;
use crate::answers::WGSL;
use crate::postgres::query;
use crate::school::{School, User};
use crate::server::Reply;

#[test]
fn servers_that_start_at_once_share_one_secret_and_each_prints_a_link_that_works() {
    let home = Home::postgres();
    let servers = at_once(0..4, |_| Arc::new(home.serve()));
    let read = |server: &Server| servers[0].post("/api/links/read", &json!({ "token": server.setup_token }));
    assert!(servers.iter().all(|server| read(server).status() == 200));
    User::administrator(&servers[2]);
    assert!(servers.iter().all(|server| read(server).status() == 404));
    assert_eq!(query(home.url(), "SELECT COUNT(*) FROM settings WHERE name = 'secret'"), "1");
}

fn statuses(replies: &[Reply]) -> Vec<u16> {
    let mut statuses: Vec<_> = replies.iter().map(Reply::status).collect();
    statuses.sort_unstable();
    statuses
}

#[test]
fn races_between_servers_end_as_they_do_on_one() {
    let home = Home::postgres();
    let school = School::on(home.serve());
    let servers = [school.server.clone(), Arc::new(home.serve())];
    let on = |turn: usize, user: &User| User { server: servers[turn % 2].clone(), ..user.clone() };
    let settings = json!({
        "title": "Lab", "is_published": true, "opens": "2020-01-01T00:00", "due": "2099-01-01T00:00",
        "rules": { "attempts": 3 }, "items": [{ "exercise": "vector-add" }],
    });
    let setup: AssignmentSetup = school.instructor.post(&school.path("/assignments"), &settings).json();
    let item = school.path(&format!("/items/{}", setup.settings.items[0].id.as_ref().unwrap()));
    let submit = |turn, key: usize| {
        let answer = json!({ "key": key.to_string(), "language": Language::Wgsl, "source": WGSL });
        on(turn, &school.student).post(&format!("{item}/submissions"), &answer)
    };

    let double_click = at_once(0..8, |turn| submit(turn, 0).json::<Receipt>());
    assert!(double_click.iter().all(|receipt| *receipt == double_click[0]));
    assert_eq!(statuses(&at_once(1..7, |turn| submit(turn, turn))), [200, 200, 409, 409, 409, 409]);
    assert_eq!(on(1, &school.student).get(&item).json::<ItemWork>().submissions.len(), 3);

    let marks = format!("{item}/students/{}/marks", school.student.id());
    let mark = |turn| {
        on(turn, &school.instructor).put(&marks, &json!({ "revision": 0, "comment": format!("{turn}") }))
    };
    assert_eq!(statuses(&at_once(0..4, mark)), [200, 409, 409, 409]);

    let save = |turn| {
        let draft = json!({ "language": "wgsl", "base": 0, "source": format!("{turn}") });
        on(turn, &school.student).put("/api/drafts/saxpy", &draft).json::<Value>()["is_conflict"] == false
    };
    assert_eq!(at_once(0..6, save).into_iter().filter(|&won| won).count(), 1);

    // Neither server alone sees more than the ten that are allowed at once.
    let guess = json!({ "handle": "student@example.edu", "password": "not the password" });
    let guesses = at_once(0..20, |turn| servers[turn % 2].post("/api/session", &guess));
    guesses.iter().find(|reply| reply.status() != 403).unwrap().error(429, ErrorCode::RateLimited);
}
