//! A server with a course and its people, each signed in.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use warpschool_classroom_api::{Account, CourseEntry, Link, Role, Section, Session};

use crate::server::{Reply, Server};

pub const PASSWORD: &str = "warps come in 32s";

/// A browser, signed in or not.
#[derive(Clone)]
pub struct User {
    pub server: Arc<Server>,
    pub cookie: String,
    pub account: Account,
}

impl User {
    pub fn visitor(server: &Arc<Server>) -> Self {
        Self { server: server.clone(), cookie: String::new(), account: Account::default() }
    }

    /// Whoever a reply has signed in.
    pub fn of(server: &Arc<Server>, reply: &Reply) -> Self {
        let account = reply.json::<Session>().account.unwrap();
        let cookies = reply.0.headers().get_all("set-cookie").iter().map(|it| it.to_str().unwrap());
        let cookie =
            cookies.filter_map(|it| it.split(';').next()).find(|it| it.starts_with("warpschool_session="));
        Self { server: server.clone(), cookie: cookie.unwrap().into(), account }
    }

    pub fn administrator(server: &Arc<Server>) -> Self {
        let token = server.setup_token.as_ref().expect("a first start prints a link");
        let form =
            json!({ "token": token, "password": PASSWORD, "name": "Admin", "email": "admin@example.edu" });
        Self::of(server, &server.post("/api/links/use", &form))
    }

    pub fn invited(server: &Arc<Server>, link: &Link) -> Self {
        Self::of(server, &use_link(server, link, PASSWORD))
    }

    pub fn id(&self) -> &str {
        &self.account.id
    }

    pub fn send(&self, method: &str, path: &str, body: &impl Serialize) -> Reply {
        let headers = [("cookie", &*self.cookie), ("content-type", "application/json")];
        self.server.send(method, path, &headers, serde_json::to_string(body).unwrap())
    }

    pub fn get(&self, path: &str) -> Reply {
        self.server.send("GET", path, &[("cookie", &self.cookie)], "")
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.server.send("DELETE", path, &[("cookie", &self.cookie)], "")
    }

    pub fn post(&self, path: &str, body: &impl Serialize) -> Reply {
        self.send("POST", path, body)
    }

    pub fn put(&self, path: &str, body: &impl Serialize) -> Reply {
        self.send("PUT", path, body)
    }

    pub fn upload(&self, method: &str, path: &str, bytes: &[u8]) -> Reply {
        self.server.send(method, path, &[("cookie", &self.cookie)], bytes)
    }
}

pub fn use_link(server: &Server, link: &Link, password: &str) -> Reply {
    server.post(
        "/api/links/use",
        &json!({ "token": link.path.split_once('#').unwrap().1, "password": password }),
    )
}

/// A course in America/New_York, with the sections A and B. Its student is in A.
pub struct School {
    pub server: Arc<Server>,
    pub administrator: User,
    pub instructor: User,
    pub student: User,
    pub course: String,
    pub sections: [String; 2],
}

impl Default for School {
    fn default() -> Self {
        Self::new()
    }
}

impl School {
    pub fn new() -> Self {
        Self::on(Server::start(&[]))
    }

    pub fn on(server: Server) -> Self {
        let server = Arc::new(server);
        let administrator = User::administrator(&server);
        let (instructor, course) = new_course(&administrator, "instructor");
        let section =
            |name| instructor.post(&format!("/api/courses/{course}/sections"), &json!({ "name": name }));
        let sections = ["A", "B"].map(|name| section(name).json::<Section>().id);
        let mut school =
            Self { student: User::visitor(&server), server, administrator, instructor, course, sections };
        school.student = school.add("student", Role::Student, &[0]);
        school
    }

    /// A route of the course: `path("/members")`.
    pub fn path(&self, rest: &str) -> String {
        format!("/api/courses/{}{rest}", self.course)
    }

    /// Adds `NAME@example.edu` to the sections of these indices, and signs them in.
    pub fn add(&self, name: &str, role: Role, sections: &[usize]) -> User {
        let sections: Vec<_> = sections.iter().map(|&index| &self.sections[index]).collect();
        let member = json!({ "name": name, "handle": format!("{name}@example.edu"), "role": role, "sections": sections });
        let account: Account = self.instructor.post(&self.path("/members"), &member).json();
        let link = self.instructor.post(&self.path(&format!("/members/{}/link", account.id)), &Value::Null);
        User::invited(&self.server, &link.json())
    }
}

/// A new instructor, and the id of their course.
pub fn new_course(administrator: &User, name: &str) -> (User, String) {
    let person = json!({ "name": name, "email": format!("{name}@example.edu"), "may_teach": true });
    let link = administrator.post("/api/administration/people", &person).json();
    let instructor = User::invited(&administrator.server, &link);
    let course = instructor
        .post("/api/courses", &json!({ "title": "GPU programming", "time_zone": "America/New_York" }));
    (instructor, course.json::<CourseEntry>().id)
}
