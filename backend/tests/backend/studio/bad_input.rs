use serde_json::json;
use warpschool_api::ErrorCode;
use warpschool_authoring::{Files, MAX_FILE_BYTES, export_zip};
use warpschool_classroom_api::{CourseLesson, FileChange, OwnExercise};

use super::Desk;
use crate::school::School;

#[test]
fn a_reference_that_does_not_build_or_crashes_or_loops_is_not_published() {
    let school = School::new();
    let mut desk = Desk::new(&school, "Lengths");
    for (body, cause) in [
        ("undeclared();", "undeclared"),
        ("int* volatile nowhere = nullptr; *nowhere = 1;", "crash"),
        ("for (volatile int i = 0;;) i = 1;", "time"),
    ] {
        desk.write("reference.cpp", &format!("void reference(double* lengths) {{\n    {body}\n}}\n"));
        let refused = desk.try_to_publish();
        let problem = &refused.problems[0];
        assert!(problem.file == "reference.cpp" && problem.message.contains(cause), "{problem}");
        assert_eq!(refused.version, None);
    }
    assert_eq!(desk.stored().exercise.published, None);
}

#[test]
fn a_malformed_data_file_is_named() {
    let school = School::new();
    let mut desk = Desk::from(&school, &json!({ "title": "Weather", "origin": { "template": "data-file" } }));
    desk.write("data/spring.csv", "day,temperature\n1,12.5\n2,warm\n");
    let problem = &desk.try_to_publish().problems[0];
    assert!(problem.to_string().contains("spring.csv") && problem.message.contains("warm"), "{problem}");
}

#[test]
fn a_bad_zip_or_name_changes_nothing() {
    let school = School::new();
    let desk = Desk::new(&school, "Lengths");
    let zip = |path: &str, bytes: usize| {
        let files = Files::from([("exercise.toml".into(), Vec::new()), (path.into(), vec![0; bytes])]);
        export_zip("mine", &files).unwrap()
    };
    let replace = desk.path(&format!("/archive?revision={}", desk.draft.revision));
    let zips = [
        (zip("../../out.txt", 1), "leads out"),
        (zip("zeros.csv", MAX_FILE_BYTES + 1), "larger"),
        (b"PK no".into(), "damaged"),
    ];
    for (zip, cause) in zips {
        for (method, path) in [("POST", &school.path("/exercise-imports")), ("PUT", &replace)] {
            let message = school.instructor.upload(method, path, &zip).error(400, ErrorCode::BadRequest);
            assert!(message.contains(cause), "{message}");
        }
    }
    for path in ["../out.txt", "/etc/out.txt", "", "readme.MD", "<script>.md", "README.md/a.txt"] {
        desk.send(path, FileChange::Write("Text.".into())).error(400, ErrorCode::BadRequest);
    }
    let large =
        school.instructor.upload("PUT", &desk.path("/file?path=data/a.npy"), &vec![0; MAX_FILE_BYTES + 1]);
    assert!(large.error(400, ErrorCode::BadRequest).contains("8 MiB"));
    assert_eq!(desk.stored(), desk.draft);
    assert_eq!(school.instructor.get(&school.path("/exercises")).json::<Vec<OwnExercise>>().len(), 1);
}

#[test]
fn script_in_markdown_stays_text() {
    const SCRIPT: &str = "<script>alert(1)</script>\n\n<img src=x onerror=alert(1)>";
    let school = School::new();
    let mut desk = Desk::new(&school, "Lengths");
    desk.write("README.md", SCRIPT);
    let lesson = json!({ "title": "Week 1", "markdown": SCRIPT });
    let lessons: Vec<CourseLesson> = school.instructor.post(&school.path("/lessons"), &lesson).json();
    for html in [&desk.draft.preview.unwrap().statement_html, &lessons[0].html] {
        assert!(
            html.contains("&lt;script&gt;") && !html.contains("<script") && !html.contains("<img"),
            "{html}"
        );
    }
}
