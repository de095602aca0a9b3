//! Walks every route of the OpenAPI document as each kind of outsider. `access_rules.txt` states each route's rule
//! apart from the server's code, so a new route or a changed rule fails here until it is stated there too.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use warpschool_classroom_api::Role;

use crate::school::{School, User, new_course};
use crate::server::Reply;
use crate::studio::{Desk, add_lesson};

/// Planted in the solution, the reference, a hidden case and a comment of `exercise.toml`.
const AUTHORS_SECRET: &str = "authors_secret";
/// Planted in a student's name, code, request and extension, and in a comment on their code.
const STUDENTS_SECRET: &str = "students_secret";
const PERSONAL_PARAMETERS: [&str; 5] = ["{person}", "{submission}", "{comment}", "{request}", "{extension}"];

struct Route {
    method: String,
    path: String,
    rule: String,
}

/// A course in which each parameter of a path has something real to name.
struct World {
    school: School,
    /// In section A, like the school's own student.
    owner: User,
    ids: BTreeMap<&'static str, String>,
}

fn id(reply: Reply) -> String {
    reply.json::<Value>()["id"].as_str().unwrap().into()
}

fn publish_secrets(school: &School) -> Desk<'_> {
    let mut desk = Desk::new(school, "Lengths");
    desk.replace("solution.wgsl", "let i = id.x;", &format!("let i = id.x; // {AUTHORS_SECRET}"));
    desk.replace("reference.cpp", "#include <cmath>", &format!("#include <cmath>\nint {AUTHORS_SECRET};"));
    desk.replace("exercise.toml", "another length", AUTHORS_SECRET);
    desk.replace("exercise.toml", "[parameters]", &format!("# {AUTHORS_SECRET}\n[parameters]"));
    desk.publish();
    desk
}

impl World {
    fn new() -> Self {
        let school = School::new();
        let (instructor, owner) = (&school.instructor, school.add(STUDENTS_SECRET, Role::Student, &[0]));
        let mut desk = publish_secrets(&school);
        let exercise = desk.id().to_owned();
        let lesson = add_lesson(&school, "Week 1", true, &[&exercise]).id;
        let settings = json!({
            "title": "Homework", "is_published": true, "opens": "2020-01-01T09:00", "due": "2100-01-01T09:00",
            "items": [{ "exercise": exercise, "leaderboard": { "by": "modelled-time" } }],
        });
        let setup: Value = instructor.post(&school.path("/assignments"), &settings).json();
        let [assignment, item] =
            [&setup["id"], &setup["settings"]["items"][0]["id"]].map(|it| it.as_str().unwrap().to_owned());
        let at = |rest: String| school.path(&rest);

        let starter = &owner.get(&format!("/api/exercises/{exercise}")).json::<Value>()["starters"]["wgsl"];
        let answer = json!({ "key": "1", "language": "wgsl", "source": format!("{}// {STUDENTS_SECRET}", starter.as_str().unwrap()) });
        let submission = id(owner.post(&at(format!("/items/{item}/submissions")), &answer));
        while owner.get(&at(format!("/submissions/{submission}/status?wait=25"))).json::<Value>()["state"]
            != "failed"
        {}
        let remark = json!({ "line": 1, "text": STUDENTS_SECRET });
        let comment = id(instructor.post(&at(format!("/submissions/{submission}/comments")), &remark));
        instructor
            .put(&at(format!("/assignments/{assignment}/released")), &json!({ "on": true }))
            .json::<()>();
        let request = id(owner.post(&at(format!("/items/{item}/requests")), &remark));
        let grant = json!({ "person": owner.id(), "days": 1, "reason": STUDENTS_SECRET });
        let extensions: Value =
            instructor.post(&at(format!("/assignments/{assignment}/extensions")), &grant).json();
        desk.replace("exercise.toml", "n = 257", "n = 258");
        desk.publish();
        let regrade =
            id(instructor.post(&at(format!("/items/{item}/regrades")), &json!({ "exercise": exercise })));

        let ids = BTreeMap::from([
            ("{course}", school.course.clone()),
            ("{section}", school.sections[0].clone()),
            ("{person}", owner.id().into()),
            ("{extension}", extensions[0]["id"].as_str().unwrap().into()),
            ("{number}", "1".into()),
            ("{exercise}", exercise),
            ("{lesson}", lesson),
            ("{assignment}", assignment),
            ("{item}", item),
            ("{submission}", submission),
            ("{comment}", comment),
            ("{request}", request),
            ("{regrade}", regrade),
        ]);
        Self { school, owner, ids }
    }

    /// Each path by which the route may be aimed at the course's things.
    fn paths(&self, route: &Route) -> Vec<String> {
        let path = self.ids.iter().fold(route.path.clone(), |path, (name, id)| path.replace(name, id));
        let exercise = &self.ids["{exercise}"];
        let ids = match path.split_once("/{id}").map(|(before, _)| before) {
            None => vec![String::new()],
            Some("/api/administration/people") => vec![self.owner.id().into()],
            Some("/api/administration/lms") => vec!["any".into()],
            Some("/api/administration/courses") => vec![self.school.course.clone()],
            Some(_) => ["", "@1", "@2", "@draft"].map(|version| format!("{exercise}{version}")).into(),
        };
        let paths: Vec<_> =
            ids.iter().map(|id| format!("{}?path=solution.wgsl", path.replace("{id}", id))).collect();
        assert!(!paths[0].contains('{'), "this test has nothing for {} to name", route.path);
        paths
    }
}

/// With a body that the routes which run code accept.
fn call(user: &User, method: &str, path: &str) -> Reply {
    let body = json!({ "key": "walk", "language": "wgsl", "source": "", "sweep": 0, "point": 0, "at": { "sweep": 0, "point": 0 } });
    if matches!(method, "GET" | "DELETE") {
        user.upload(method, path, &[])
    } else {
        user.send(method, path, &body)
    }
}

fn stated_routes(document: &Value) -> Vec<Route> {
    let mut served = BTreeSet::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let rule = operation["x-access"].as_str().unwrap_or("NO RULE");
            served.insert(format!("{rule} {} {path}", method.to_uppercase()));
        }
    }
    let stated: BTreeSet<_> = include_str!("access_rules.txt").lines().map(String::from).collect();
    let differences: Vec<_> = served.symmetric_difference(&stated).collect();
    assert!(differences.is_empty(), "access_rules.txt and the server differ in {differences:#?}");
    let route = |line: &String| {
        let [rule, method, path] = line.split(' ').map(String::from).collect::<Vec<_>>().try_into().unwrap();
        Route { method, path, rule }
    };
    let mut routes: Vec<_> = stated.iter().map(route).collect();
    // Signing out would end the walk.
    routes.sort_by_key(|route| route.method == "DELETE" && route.path == "/api/session");
    routes
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Who {
    Visitor,
    Owner,
    Classmate,
    OtherSectionsAssistant,
    OtherCoursesInstructor,
}

fn expected_refusal(who: Who, route: &Route) -> Option<u16> {
    let is_personal = PERSONAL_PARAMETERS.iter().any(|name| route.path.contains(name));
    match (&*route.rule, who) {
        // The walk comes from loopback, which may monitor.
        ("anyone" | "cross-site" | "runner" | "monitor", _) => None,
        (_, Who::Visitor) => Some(401),
        ("signed-in", _) => None,
        ("administrator", _) => Some(403),
        (_, Who::OtherCoursesInstructor) => Some(404),
        ("instructor", _) | ("staff", Who::Owner | Who::Classmate) => Some(403),
        ("staff" | "member", _) => (is_personal && who != Who::Owner).then_some(404),
        (rule, _) => panic!("this test does not know the rule `{rule}`"),
    }
}

#[test]
fn every_route_has_a_rule_and_keeps_to_it() {
    let world = World::new();
    let school = &world.school;
    let routes = stated_routes(&school.server.get("/api/openapi.json").json());

    // So a refusal below is for who asks, and a secret's absence means something.
    let mut seen_by_instructor = String::new();
    for route in routes.iter().filter(|route| route.method == "GET" && route.path.contains("{course}")) {
        let reply = school.instructor.get(&world.paths(route)[0]);
        assert_eq!(reply.status(), 200, "{}: {}", route.path, reply.text());
        seen_by_instructor += &reply.text();
    }
    assert!(seen_by_instructor.contains(AUTHORS_SECRET) && seen_by_instructor.contains(STUDENTS_SECRET));

    let (rival, rivals_course) = new_course(&school.administrator, "rival");
    for route in routes.iter().filter(|route| route.path.matches('{').count() > 1) {
        let path = world.paths(route)[0].replace(&school.course, &rivals_course);
        assert_eq!(call(&rival, &route.method, &path).status(), 404, "{} through another course", route.path);
    }

    let outsiders = [
        (Who::Visitor, User::visitor(&school.server)),
        (Who::Classmate, school.student.clone()),
        (Who::OtherSectionsAssistant, school.add("assistant", Role::Assistant, &[1])),
        (Who::OtherCoursesInstructor, rival),
        (Who::Owner, world.owner.clone()),
    ];
    for (who, user) in outsiders {
        for (route, path) in
            routes.iter().flat_map(|route| world.paths(route).into_iter().map(move |path| (route, path)))
        {
            let reply = call(&user, &route.method, &path);
            let (status, text) = (reply.status(), reply.text());
            let what = format!("{who:?}, {} {path}: {status} {text}", route.method);
            match expected_refusal(who, route) {
                Some(refusal) => assert_eq!(status, refusal, "{what}"),
                None => assert!(![401, 403, 429, 500].contains(&status), "{what}"),
            }
            assert!(who == Who::OtherSectionsAssistant || !text.contains(AUTHORS_SECRET), "{what}");
            assert!(who == Who::Owner || !text.contains(STUDENTS_SECRET), "{what}");
            if path.starts_with("/api/exercises/")
                && matches!(who, Who::Visitor | Who::OtherCoursesInstructor)
            {
                assert_eq!(status, 404, "{what}");
            }
        }
    }
}
