use serde_json::{Value, json};
use warpschool_api::ErrorCode;
use warpschool_classroom_api::{ExerciseDraft, ExerciseTemplate, FileChange, FileEdits, OwnExercise};

use super::Desk;
use crate::school::School;

#[test]
fn each_template_and_a_fork_start_with_their_title_and_no_problem() {
    let school = School::new();
    let templates: Vec<ExerciseTemplate> = school.server.get("/api/exercise-templates").json();
    let own = Desk::new(&school, "Mine");
    let forks = ["transpose".into(), format!("{}@draft", own.id())].map(|key: String| json!({ "fork": key }));
    for origin in templates.iter().map(|it| json!({ "template": it.id })).chain(forks) {
        let draft = Desk::from(&school, &json!({ "title": "A \"new\" one", "origin": origin })).draft;
        assert_eq!(draft.problems, [], "{origin}");
        assert_eq!(draft.preview.unwrap().entry.title, "A \"new\" one");
    }
    let listed: Vec<OwnExercise> = school.instructor.get(&school.path("/exercises")).json();
    assert_eq!(listed.iter().filter(|it| it.title == "A \"new\" one").count(), templates.len() + 2);
    assert!(school.server.get("/api/exercise-schema").json::<Value>()["properties"]["buffers"].is_object());
}

#[test]
fn a_faulty_file_is_stored_and_its_problem_has_a_line_and_a_mend() {
    let school = School::new();
    let mut desk = Desk::new(&school, "Lengths");
    desk.replace("exercise.toml", "difficulty =", "dificulty =");
    let line =
        desk.text("exercise.toml").lines().position(|line| line.starts_with("dificulty")).unwrap() as u32;
    let problem = &desk.draft.problems[0];
    assert_eq!((&*problem.file, problem.line), ("exercise.toml", Some(line + 1)));
    assert!(problem.message.contains("`difficulty`"), "{problem}");
    assert_eq!(desk.stored(), desk.draft);
    let preview = school.instructor.get(&format!("/api/exercises/{}@draft", desk.id()));
    assert!(preview.error(409, ErrorCode::Conflict).contains("exercise.toml"));
}

#[test]
fn two_editors_of_one_file_get_a_conflict_and_those_of_two_files_do_not() {
    let school = School::new();
    let mut first = Desk::new(&school, "Lengths");
    let mut second = Desk { school: &school, draft: first.draft.clone() };
    first.write("README.md", "The first's.");

    for change in
        [FileChange::Write("The second's.".into()), FileChange::Delete, FileChange::Rename("a.md".into())]
    {
        let edits = vec![
            second.edit("notes.txt", FileChange::Write("New.".into())),
            second.edit("README.md", change),
        ];
        let refusal = school.instructor.post(&second.path("/edits"), &FileEdits { edits });
        assert!(refusal.error(409, ErrorCode::Conflict).contains("README.md"));
    }
    school
        .instructor
        .upload("PUT", &second.path("/file?path=README.md"), b"x")
        .error(409, ErrorCode::Conflict);
    let stale = json!({ "revision": second.draft.revision });
    school.instructor.post(&second.path("/versions"), &stale).error(409, ErrorCode::Conflict);
    assert_eq!(first.stored().files, first.draft.files);

    // As a save does that is sent again, its reply being lost.
    assert_eq!(second.send("README.md", FileChange::Write("The first's.".into())).status(), 200);
    second.write("explanation.md", "Because.");
    assert_eq!(second.text("README.md"), "The first's.");
}

#[test]
fn files_keep_their_bytes_through_a_rename_an_export_and_an_import() {
    let school = School::new();
    let mut desk = Desk::new(&school, "Lengths");
    let bytes: Vec<u8> = (0..=255).collect();
    desk.draft = school.instructor.upload("PUT", &desk.path("/file?path=data%2Fa.npy"), &bytes).json();
    assert_eq!(desk.file("data/a.npy").unwrap().text, None);
    desk.send("data/a.npy", FileChange::Rename("README.md".into())).error(409, ErrorCode::Conflict);
    desk.draft = desk.send("data/a.npy", FileChange::Rename("data/b.npy".into())).json();
    assert_eq!(school.instructor.get(&desk.path("/file?path=data/b.npy")).0.body(), &bytes);
    school.instructor.get(&desk.path("/file?path=data/a.npy")).error(404, ErrorCode::NotFound);

    let zip = school.instructor.get(&desk.path("/archive"));
    assert!(zip.header("content-disposition").contains("\"lengths.zip\""));
    let imported: ExerciseDraft =
        school.instructor.upload("POST", &school.path("/exercise-imports"), zip.0.body()).json();
    assert_eq!((&imported.files, &*imported.exercise.title), (&desk.draft.files, "Lengths"));
    assert_ne!(imported.exercise.id, desk.id());

    desk.write("notes.txt", "Later.");
    let replace = |revision| {
        school.instructor.upload("PUT", &desk.path(&format!("/archive?revision={revision}")), zip.0.body())
    };
    replace(&imported.revision).error(409, ErrorCode::Conflict);
    assert_eq!(replace(&desk.draft.revision).json::<ExerciseDraft>().files, imported.files);
}
