//! What a release stored opens whole in every later one.

use std::sync::Arc;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use warpschool_classroom_api::GradeReplay;

use super::backup::pack;
use super::*;
use crate::school::{PASSWORD, User};

/// A database is refused if one of these differs by a byte. A change needs a new migration.
#[test]
fn released_migrations_never_change() {
    for (name, start) in [
        ("0001_runs_and_compile_cache", "44238b6ea4fdc4c8"),
        ("0002_accounts_and_courses", "1f9343e5d384bed9"),
        ("0003_authoring", "c652efa8f3e49957"),
        ("0004_grading", "f0795e1f900bb7ed"),
        ("0005_campus", "c94144ce2e83d912"),
    ] {
        let text = fs::read(format!("{}/migrations/{name}.sql", env!("CARGO_MANIFEST_DIR"))).unwrap();
        assert_eq!(hex::encode(&Sha256::digest(text)[..8]), start, "{name}");
    }
}

/// The backup has a course with an exercise of its own, and a submission that is graded and marked.
#[test]
fn the_first_release_s_backup_gives_the_same_grade() {
    const COURSE: &str = "/api/courses/23f8d450-9095-4217-ada7-a1adb1dff07c";
    const WORK: &str =
        "items/c796d9c0-ea27-405e-a2c2-c26f6936f9ba/students/fea4c38d-452c-49fe-ac67-439571d1a36c";
    const SUBMISSION: &str = "submissions/b2fa0b8f-0928-493c-93f9-0bc899a52557";
    let lines = include_str!("releases/0.1.0.jsonl").lines().map(|line| serde_json::from_str(line).unwrap());
    let backup = pack(&lines.collect::<Vec<Value>>());
    for home in Home::both() {
        fs::write(home.file("backup"), &backup).unwrap();
        home.restore(&home.file("backup"));
        let server = Arc::new(home.serve());
        let sign_in = json!({ "handle": "admin@example.edu", "password": PASSWORD });
        let instructor = User::of(&server, &server.post("/api/session", &sign_in));
        let gradebook: Value = instructor.get(&format!("{COURSE}/gradebook")).json();
        assert_eq!(gradebook["rows"][0]["total"]["points"], 10.0);
        assert!(instructor.get(&format!("{COURSE}/{WORK}")).text().contains("Well done."));
        assert!(instructor.post(&format!("{COURSE}/{SUBMISSION}/replay"), &()).json::<GradeReplay>().is_same);
    }
}
