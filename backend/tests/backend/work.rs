//! Drafts and progress on the server.

use serde_json::{Value, json};
use warpschool_api::ErrorCode;
use warpschool_classroom_api::{Draft, DraftSaved};

use crate::school::School;

#[test]
fn a_stale_save_is_a_conflict_and_loses_neither_text() {
    let school = School::new();
    let send = |base: u32, source: &str, keeps_previous: bool| {
        let draft =
            json!({ "language": "wgsl", "base": base, "source": source, "keeps_previous": keeps_previous });
        school.student.put("/api/drafts/saxpy", &draft)
    };
    let save = |base, source, keeps| {
        let DraftSaved { current, is_conflict } = send(base, source, keeps).json();
        (current.revision, current.source.unwrap(), is_conflict)
    };
    let sources = |path| {
        school
            .student
            .get(path)
            .json::<Vec<Draft>>()
            .into_iter()
            .map(|it| it.source.unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(save(0, "a", false), (1, "a".into(), false));
    assert_eq!(save(1, "ab", false), (2, "ab".into(), false));
    assert_eq!(save(1, "ab", false), (2, "ab".into(), false), "a save whose reply was lost comes again");
    assert_eq!(save(1, "other tab", false), (2, "ab".into(), true));
    assert_eq!(save(0, "other tab", true), (2, "ab".into(), true));
    assert_eq!(sources("/api/drafts/saxpy/history"), ["other tab"], "it is kept once");
    assert_eq!(save(2, "other tab", true), (3, "other tab".into(), false));
    assert_eq!(sources("/api/drafts/saxpy"), ["other tab"]);
    assert!(sources("/api/drafts/saxpy/history").contains(&"ab".into()));

    for base in 3..40 {
        send(base, &base.to_string(), true).json::<DraftSaved>();
    }
    assert_eq!(sources("/api/drafts/saxpy/history").len(), 30);
    send(40, &"x".repeat(300_000), false).error(413, ErrorCode::TooLarge);
    assert_eq!(sources("/api/drafts/saxpy"), ["39"]);
    assert_eq!(school.instructor.get("/api/drafts/saxpy").json::<Vec<Draft>>(), []);
}

#[test]
fn progress_from_two_browsers_adds_up() {
    let School { student, .. } = School::new();
    student.post("/api/progress", &json!({ "saxpy": { "passed": ["cuda"], "hints": 2 } })).json::<Value>();
    student.post("/api/progress", &json!({ "saxpy": { "passed": ["wgsl"], "hints": 1 } })).json::<Value>();
    assert_eq!(
        student.get("/api/progress").json::<Value>(),
        json!({ "saxpy": { "passed": ["cuda", "wgsl"], "hints": 2 } })
    );
}
