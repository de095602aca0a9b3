//! A whole class at work, for the tests of durability and for the benchmarks. A request here may fail.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use warpschool_api::Language;
use warpschool_classroom_api::{
    AssignmentSetup, ItemWork, Member, Receipt, Role, SubmissionState, SubmissionStatus,
};

use crate::school::{School, User};
use crate::server::request;

/// The same on every run: a number below `bound` for each seed.
pub fn scattered(seed: impl Hash, bound: usize) -> usize {
    let mut hasher = DefaultHasher::new();
    seed.hash(&mut hasher);
    hasher.finish() as usize % bound
}

/// A Canvas export of so many students, in twenty sections.
pub fn roster(students: usize) -> String {
    let row = |n| format!("\"Núñez {n}, Zoë\",{n},{n:07},s{n}@example.edu,Lab {}\n", n % 20);
    format!("Student,ID,SIS User ID,SIS Login ID,Section\n{}", (0..students).map(row).collect::<String>())
}

/// Enrols so many students, and signs in the first `active` of them.
pub fn enrol(school: &School, students: usize, active: usize) -> Vec<Student> {
    school.instructor.upload("POST", &school.path("/roster"), roster(students).as_bytes()).json::<Value>();
    let members: Vec<Member> = school.instructor.get(&school.path("/members")).json();
    let listed = members.iter().filter(|member| member.role == Role::Student && member.lms_id.is_some());
    let sign_in = |member: &Member| {
        let link = school
            .instructor
            .post(&school.path(&format!("/members/{}/link", member.account.id)), &Value::Null);
        Student { course: school.path(""), cookie: User::invited(&school.server, &link.json()).cookie }
    };
    listed.take(active).map(sign_in).collect()
}

/// Publishes an assignment that is open for years, and gives its items' ids.
pub fn assign(school: &School, title: &str, exercises: &[&str]) -> Vec<String> {
    let items: Vec<_> = exercises.iter().map(|exercise| json!({ "exercise": exercise })).collect();
    let settings = json!({
        "title": title, "is_published": true, "opens": "2020-01-01T00:00", "due": "2099-01-01T00:00", "items": items,
    });
    let setup: AssignmentSetup = school.instructor.post(&school.path("/assignments"), &settings).json();
    setup.settings.items.into_iter().map(|item| item.id.unwrap()).collect()
}

#[derive(Debug, Clone)]
pub struct Answer {
    pub item: String,
    /// Sending the same one again must make no second submission.
    pub key: String,
    pub language: Language,
    pub source: String,
}

impl Answer {
    /// The source gains a declaration of its own, so that no cache has seen it.
    pub fn new(item: &str, language: Language, source: &str, number: usize) -> Self {
        let own = match language {
            Language::Wgsl => format!("const answer_{number} = {number};"),
            Language::Cuda | Language::OpenCl => format!("enum {{ answer_{number} = {number} }};"),
        };
        Self {
            item: item.into(),
            key: format!("answer-{number}"),
            language,
            source: format!("{source}\n{own}\n"),
        }
    }
}

/// Signed in, to whichever server holds the course's data.
pub struct Student {
    course: String,
    cookie: String,
}

impl Student {
    fn call<T: DeserializeOwned>(&self, address: &str, method: &str, path: &str, body: &str) -> Result<T> {
        let headers = [("cookie", &*self.cookie), ("content-type", "application/json")];
        let mut reply = request(address, method, &format!("{}{path}", self.course), &headers, body)?;
        let text = reply.body_mut().read_to_string()?;
        ensure!(reply.status() == 200, "{}: {text}", reply.status());
        Ok(serde_json::from_str(&text)?)
    }

    pub fn submit(&self, address: &str, Answer { item, key, language, source }: &Answer) -> Result<Receipt> {
        let body = json!({ "key": key, "language": language, "source": source });
        self.call(address, "POST", &format!("/items/{item}/submissions"), &body.to_string())
    }

    /// Waits, though not for ever, until the submission is graded.
    pub fn verdict(&self, address: &str, receipt: &Receipt) -> Result<SubmissionState> {
        for _ in 0..12 {
            let path = format!("/submissions/{}/status?wait=25", receipt.id);
            let status: SubmissionStatus = self.call(address, "GET", &path, "")?;
            if !status.state.is_waiting() {
                return Ok(status.state);
            }
        }
        anyhow::bail!("a submission was not graded within five minutes")
    }

    pub fn work(&self, address: &str, item: &str) -> Result<ItemWork> {
        self.call(address, "GET", &format!("/items/{item}"), "")
    }
}
