//! Assignments, through their routes. A test named for a fault is one that another grader had.

mod class;
mod deadlines;
mod marking;
mod passback;
mod regrades;
mod secrecy;
mod stopping;
mod submitting;

use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use warpschool_api::{ErrorCode, Language};
use warpschool_classroom_api::*;
use warpschool_classroom_rules::clock::Clock;

use crate::answers::{CUDA, WGSL, changed};
use crate::school::{School, User};
use crate::server::{Reply, eventually};

const HOUR: i64 = 3600;

fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64
}

/// So many seconds from now, on the course's clock.
fn from_now(seconds: i64) -> String {
    Clock::new("UTC").unwrap().moment(now() + 1000 * seconds).local
}

/// Worth 10 points, open, and due in an hour.
fn homework(exercise: &str) -> AssignmentSettings {
    AssignmentSettings {
        title: "Homework".into(),
        is_published: true,
        opens: from_now(-100 * HOUR),
        due: from_now(HOUR),
        items: vec![ItemSettings { exercise: exercise.into(), ..ItemSettings::default() }],
        ..AssignmentSettings::default()
    }
}

fn wrong() -> String {
    changed(WGSL, "+ b[i]", "- b[i]")
}

/// Right but for the hidden case, which has 769 elements.
fn wrong_when_hidden() -> String {
    changed(WGSL, "c[i] = a[i] + b[i];", "c[i] = a[i] + b[i] * select(1.0, 2.0, params.n == 769u);")
}

fn answer(language: Language, source: &str) -> NewSubmission {
    static KEYS: AtomicU32 = AtomicU32::new(0);
    let key = KEYS.fetch_add(1, Ordering::Relaxed).to_string();
    NewSubmission { key, language, source: source.into(), accepts_days_late: None }
}

/// A school with an assignment of one item.
struct Lab {
    school: School,
    assignment: String,
    item: String,
}

impl Deref for Lab {
    type Target = School;

    fn deref(&self) -> &School {
        &self.school
    }
}

impl Lab {
    fn new(change: impl FnOnce(&mut AssignmentSettings)) -> Self {
        Self::at(School::new(), "vector-add", change)
    }

    fn at(school: School, exercise: &str, change: impl FnOnce(&mut AssignmentSettings)) -> Self {
        // No hour of it repeats, so these tests hold on any night.
        let course = json!({ "title": "GPU programming", "time_zone": "UTC" });
        assert_eq!(school.instructor.put(&school.path(""), &course).status(), 200);
        let mut settings = homework(exercise);
        change(&mut settings);
        let setup: AssignmentSetup = school.instructor.post(&school.path("/assignments"), &settings).json();
        Self { item: setup.settings.items[0].id.clone().unwrap(), assignment: setup.id, school }
    }

    fn of_assignment(&self, rest: &str) -> String {
        self.path(&format!("/assignments/{}{rest}", self.assignment))
    }

    fn of_item(&self, rest: &str) -> String {
        self.path(&format!("/items/{}{rest}", self.item))
    }

    fn of_submission(&self, receipt: &Receipt, rest: &str) -> String {
        self.path(&format!("/submissions/{}{rest}", receipt.id))
    }

    fn staff_see<T: DeserializeOwned>(&self, path: &str) -> T {
        self.instructor.get(path).json()
    }

    fn change(&self, change: impl FnOnce(&mut AssignmentSettings)) -> Reply {
        let AssignmentSetup { revision, mut settings, .. } = self.staff_see(&self.of_assignment("/settings"));
        change(&mut settings);
        self.instructor.put(&self.of_assignment("/settings"), &AssignmentChange { revision, settings })
    }

    fn release(&self) {
        self.instructor.put(&self.of_assignment("/released"), &Switch { on: true }).json::<()>();
    }

    fn extend(&self, grant: Value) -> Vec<GrantedExtension> {
        self.instructor.post(&self.of_assignment("/extensions"), &grant).json()
    }

    fn send(&self, user: &User, answer: &NewSubmission) -> Reply {
        user.post(&self.of_item("/submissions"), answer)
    }

    fn verdict(&self, user: &User, receipt: &Receipt) -> SubmissionStatus {
        eventually("a verdict", || {
            let status: SubmissionStatus = user.get(&self.of_submission(receipt, "/status?wait=25")).json();
            (!status.state.is_waiting()).then_some(status)
        })
    }

    /// Submits it, and waits until it is graded.
    fn submit_in(&self, user: &User, language: Language, source: &str) -> Submission {
        let receipt = self.send(user, &answer(language, source)).json();
        self.verdict(user, &receipt);
        user.get(&self.of_submission(&receipt, "")).json()
    }

    fn submit(&self, user: &User, source: &str) -> Submission {
        self.submit_in(user, Language::Wgsl, source)
    }

    fn own_work(&self) -> ItemWork {
        self.student.get(&self.of_item("")).json()
    }

    fn work_of(&self, student: &User) -> ItemWork {
        self.staff_see(&self.of_item(&format!("/students/{}", student.id())))
    }

    /// The school's first student's, as staff see it.
    fn grade(&self) -> String {
        self.work_of(&self.student).item.grade.text()
    }

    fn mark(&self, marker: &User, student: &User, marks: Value) -> Reply {
        marker.put(&self.of_item(&format!("/students/{}/marks", student.id())), &marks)
    }

    fn audit(&self) -> Vec<String> {
        let log: AuditLog = self.staff_see(&self.path("/audit"));
        log.entries.into_iter().map(|entry| format!("{}: {}", entry.actor, entry.text)).collect()
    }
}

fn add_style(settings: &mut AssignmentSettings) {
    settings.items[0].rubric = vec![Criterion { id: "style".into(), title: "Style".into(), points: 5.0 }];
}
