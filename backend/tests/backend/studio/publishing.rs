use serde_json::{Value, json};
use warpschool_api::{ErrorCode, ExerciseView, Run};
use warpschool_classroom_api::{
    Assignable, CourseEntry, CourseLesson, ExerciseDraft, ExerciseSuggestions, ExerciseVersion, FileEdits,
    Role,
};

use super::{Desk, add_lesson};
use crate::school::{School, User, new_course};

fn view(user: &User, key: &str) -> Option<ExerciseView> {
    let (reply, page) = (user.get(&format!("/api/exercises/{key}")), user.get(&format!("/exercises/{key}")));
    assert_eq!(reply.status(), page.status(), "{key}");
    (reply.status() != 404).then(|| reply.json())
}

fn passes(user: &User, key: &str, source: &str) -> bool {
    let run =
        user.post(&format!("/api/exercises/{key}/runs"), &json!({ "language": "wgsl", "source": source }));
    run.json::<Run>().report.passed()
}

#[test]
fn a_version_never_changes_and_goes_along_to_the_next_term() {
    let school = School::new();
    let (author, mut desk) = (&school.instructor, Desk::new(&school, "Lengths"));
    let (id, solution) = (desk.id().to_owned(), desk.text("solution.wgsl"));
    let first = desk.publish();
    assert_eq!((&first.key, &desk.stored().exercise.has_changes), (&format!("{id}@1"), &false));
    assert_eq!(desk.publish(), first);

    desk.replace("reference.cpp", "= std::sqrt", "= 2 * std::sqrt");
    let refused = desk.try_to_publish();
    assert!(refused.version.is_none() && refused.checks.iter().any(|check| check.problem.is_some()));
    desk.replace("solution.wgsl", "= sqrt", "= 2.0 * sqrt");
    assert!(passes(author, &id, &solution) && !passes(author, &format!("{id}@draft"), &solution));
    assert_eq!(desk.publish().number, 2);
    assert!(passes(author, &first.key, &solution) && !passes(author, &id, &solution));
    let assignable: Vec<Assignable> = author.get(&school.path("/assignable")).json();
    assert_eq!((&assignable[0].key, assignable[1].number), (&format!("{id}@2"), None));

    let seen = json!({ "revision": desk.draft.revision });
    desk.draft = author.post(&desk.path("/versions/1/restorations"), &seen).json();
    assert_eq!(desk.text("solution.wgsl"), solution);
    assert_eq!(
        author.get(&desk.path("/archive")).0.body(),
        author.get(&desk.path("/versions/1/archive")).0.body()
    );

    add_lesson(&school, "Week 1", true, &[&id, "vector-add"]);
    let next: CourseEntry =
        author.post(&school.path("/copies"), &json!({ "title": "Next", "shift_days": 364 })).json();
    assert_eq!(author.delete(&desk.path("")).status(), 200);
    assert_eq!(view(author, &first.key), None);
    let lessons: Vec<CourseLesson> = author.get(&format!("/api/courses/{}/lessons", next.id)).json();
    let [copy, built_in] = &lessons[0].exercises[..] else { panic!("{lessons:?}") };
    assert_eq!((&*copy.title, &*built_in.id), ("Lengths", "vector-add"));
    let path = format!("/api/courses/{}/exercises/{}", next.id, copy.id);
    assert_eq!(author.get(&path).json::<ExerciseDraft>().files, desk.draft.files);
    assert_eq!(author.get(&format!("{path}/versions")).json::<Vec<ExerciseVersion>>().len(), 2);
    assert!(passes(author, &format!("{}@1", copy.id), &solution));
}

#[test]
fn a_student_gets_the_latest_version_of_a_shown_lesson_and_none_of_its_secrets() {
    const SECRET: &str = "a5ecret";
    let school = School::new();
    let (student, mut desk) = (&school.student, Desk::new(&school, "Lengths"));
    desk.replace("solution.wgsl", "let i = id.x;", &format!("let i = id.x; // {SECRET}"));
    desk.replace("exercise.toml", "another length", SECRET);
    desk.replace("exercise.toml", "[parameters]", &format!("# {SECRET}\n[parameters]"));
    desk.replace("reference.cpp", "    for (", &format!("    std::puts(\"{SECRET}\");\n    for ("));
    desk.replace("reference.cpp", "<cmath>", "<cmath>\n#include <cstdio>");
    let id = desk.publish().entry.id;
    desk.write("README.md", "Mended.");
    desk.publish();
    let keys = ["", "@2", "@1", "@draft"].map(|end| format!("{id}{end}"));
    let opens = |user: &User| keys.each_ref().map(|key| view(user, key).is_some());

    add_lesson(&school, "Hidden", false, &[&id]);
    assert_eq!(opens(student), [false; 4]);
    add_lesson(&school, "Shown", true, &[&id]);
    assert_eq!(opens(student), [true, true, false, false]);
    assert_eq!(opens(&school.add("assistant", Role::Assistant, &[])), [true; 4]);
    let (other, other_course) = new_course(&school.administrator, "other");
    for outsider in [&other, &school.administrator, &User::visitor(&school.server)] {
        assert_eq!(opens(outsider), [false; 4]);
        let run = json!({ "language": "wgsl", "source": "" });
        outsider.post(&format!("/api/exercises/{id}/runs"), &run).error(404, ErrorCode::NotFound);
    }

    let starter = view(student, &id).unwrap().starters.into_values().next().unwrap();
    let mut replies = vec![
        student.post(&format!("/api/exercises/{id}/runs"), &json!({ "language": "wgsl", "source": starter })),
    ];
    let document: Value = school.server.get("/api/openapi.json").json();
    for path in document["paths"].as_object().unwrap().keys() {
        let path = path.replace("{course}", &school.course).replace("{exercise}", &id).replace("{id}", &id);
        replies.push(
            student.get(&format!(
                "{}?path=solution.wgsl",
                path.replace("{number}", "2").replace(['{', '}'], "")
            )),
        );
    }
    for reply in &replies {
        assert!(
            !reply.text().contains(SECRET) && !reply.header("content-type").contains("zip"),
            "{}",
            reply.text()
        );
    }

    // An instructor elsewhere, who is a student here.
    let member = json!({ "name": "Other", "handle": "other@example.edu", "role": "student" });
    school.instructor.post(&school.path("/members"), &member).json::<Value>();
    assert_eq!(opens(&other), [true, true, false, false]);
    let fork = json!({ "title": "Mine now", "origin": { "fork": id } });
    other.post(&format!("/api/courses/{other_course}/exercises"), &fork).error(403, ErrorCode::Forbidden);
    other.get(&format!("/api/courses/{other_course}/exercises/{id}")).error(404, ErrorCode::NotFound);
    let lesson = json!({ "title": "Mine now", "exercises": [id] });
    other.post(&format!("/api/courses/{other_course}/lessons"), &lesson).error(400, ErrorCode::BadRequest);
}

#[test]
fn a_suggestion_changes_nothing_until_it_is_sent_and_then_publishes() {
    let school = School::new();
    let mut desk = Desk::new(&school, "Lengths");
    desk.replace("exercise.toml", "tolerance = 1e-5", "tolerance = 1e-12");
    let suggested: ExerciseSuggestions = school.instructor.post(&desk.path("/suggestions"), &()).json();
    assert!(suggested.changes.iter().any(|change| change.contains("tolerance")), "{suggested:?}");
    assert_eq!(desk.stored().files, desk.draft.files);
    desk.draft = school
        .instructor
        .post(&desk.path("/edits"), &FileEdits { edits: vec![suggested.edit.unwrap()] })
        .json();
    assert!(desk.text("exercise.toml").contains("[[budgets]]"));
    assert_eq!(desk.publish().number, 1);
}
