use std::io::{Read as _, Write};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use warpschool_api::{Language, Report};
use warpschool_classroom_api::SubmissionState;

use super::*;
use crate::answers::WGSL;
use crate::load::{Answer, assign, enrol};
use crate::school::{School, User};
use crate::studio::Desk;

fn unpack(backup: &Path) -> Vec<Value> {
    let mut text = String::new();
    GzDecoder::new(fs::File::open(backup).unwrap()).read_to_string(&mut text).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn pack(lines: &[Value]) -> Vec<u8> {
    let mut file = GzEncoder::new(Vec::new(), Compression::fast());
    lines.iter().for_each(|line| writeln!(file, "{line}").unwrap());
    file.finish().unwrap()
}

/// Each table's rows, in an order of their own.
fn tables(backup: &Path) -> BTreeMap<String, Vec<String>> {
    let lines = unpack(backup);
    let mut rows = lines[1..].iter().map(Value::to_string);
    let table = |table: &Value| {
        let mut rows: Vec<_> = rows.by_ref().take(table["rows"].as_u64().unwrap() as usize).collect();
        rows.sort();
        (table["name"].as_str().unwrap().into(), rows)
    };
    lines[0]["tables"].as_array().unwrap().iter().map(table).collect()
}

#[test]
fn a_backup_under_load_is_one_moment_and_serves_on_the_other_database() {
    for (source, target) in Home::both().into_iter().zip(Home::both().into_iter().rev()) {
        let school = School::on(source.serve());
        let (item, students) = (assign(&school, "Lab", &["vector-add"]).remove(0), enrol(&school, 3, 3));
        let submit = |student: usize, number| {
            students[student]
                .submit(&school.server.address, &Answer::new(&item, Language::Wgsl, WGSL, number))
        };
        let before: Vec<_> = (0..3).map(|student| submit(student, 0).unwrap()).collect();
        let backup = thread::scope(|scope| {
            let backup = scope.spawn(|| source.back_up("busy"));
            for number in (1..150).take_while(|_| !backup.is_finished()) {
                submit(1 + number % 2, number).unwrap();
            }
            backup.join().unwrap()
        });
        assert_eq!(fs::metadata(&backup).unwrap().permissions().mode() & 0o777, 0o600);
        let held = tables(&backup);
        let count = |table: &str| held[table].len();
        assert_eq!(count("submission_sources"), count("submissions"));
        assert_eq!(count("grading_jobs") + count("scores"), count("submissions"));

        target.restore(&backup);
        assert_eq!(tables(&target.back_up("again")), held);
        let restored = target.serve();
        assert_eq!(students[0].verdict(&restored.address, &before[0]).unwrap(), SubmissionState::Passed);
        for (student, receipt) in students.iter().zip(before) {
            let work = student.work(&restored.address, &item).unwrap();
            assert_eq!(work.submissions.last().unwrap().receipt, receipt);
        }
    }
}

#[test]
fn the_move_copies_everything_once_the_server_has_stopped() {
    let (old, new) = (Home::sqlite(), Home::postgres());
    let school = School::on(old.serve());
    let (item, student) =
        (assign(&school, "Lab", &["vector-add"]).remove(0), enrol(&school, 90, 1).remove(0));
    let receipt =
        student.submit(&school.server.address, &Answer::new(&item, Language::Wgsl, WGSL, 0)).unwrap();
    student.verdict(&school.server.address, &receipt).unwrap();
    let exercise = school.path(&format!("/exercises/{}", Desk::new(&school, "Größe").id()));
    let draft = json!({ "language": "wgsl", "base": 0, "source": "a\0b\u{ffff}0" });
    school.instructor.put("/api/drafts/saxpy", &draft).json::<Value>();
    let paths = [school.path("/gradebook"), school.path("/members"), exercise, "/api/drafts/saxpy".into()];
    let seen_by = |user: &User| paths.each_ref().map(|path| user.get(path).json::<Value>());
    let (seen, cookie) = (seen_by(&school.instructor), school.instructor.cookie.clone());

    let mut moving = old.command("move-to-postgres");
    is_refused(&mut moving, "--database-url");
    is_refused(moving.args(["--database-url", new.url()]), "Stop its server first");
    drop(school);
    let store = old.open();
    run(&mut store.db(), "INSERT INTO measured_times SELECT id, 'v', 'none', NULL FROM submissions");
    run(&mut store.db(), "INSERT INTO measured_times SELECT id, 'v', 'GPU', 0.1 + 0.2 FROM submissions");
    wait(store.close());
    drop(store);

    let before = files(&old.data());
    assert!(succeeds(&mut moving).contains("every count agrees"));
    is_refused(&mut moving, "not empty");
    assert!(files(&old.data()) == before);
    assert_eq!(tables(&new.back_up("new")), tables(&old.back_up("old")));
    assert_eq!(seen_by(&User { cookie, ..User::visitor(&Arc::new(new.serve())) }), seen);
}

/// A backup as the first format has it, of the first schema. Every release must restore it.
fn first_backup() -> Vec<Value> {
    let columns = ["id", "created_at", "bytes", "exercise", "language", "source", "report"];
    let report = serde_json::to_string(&Report::default()).unwrap();
    vec![
        json!({
            "format": "warpschool-backup", "version": 1, "release": "0.1.0", "created_at": 0, "schema": 1,
            "tables": [{ "name": "runs", "columns": columns, "rows": 2 }],
        }),
        json!(["one", 1, 100, "saxpy", "wgsl", "fn one", report]),
        json!(["two", 2, 100, "saxpy", "wgsl", "fn two", report]),
    ]
}

#[test]
fn a_bad_backup_changes_nothing_and_an_old_one_is_upgraded() {
    let whole = pack(&first_backup());
    let edited = |edit: fn(&mut Vec<Value>)| {
        let mut lines = first_backup();
        edit(&mut lines);
        pack(&lines)
    };
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    let faults = [
        (Vec::new(), "no backup"),
        (b"SQLite format 3\0".to_vec(), "no backup"),
        (pack(&[json!({ "version": 9 })]), "no backup"),
        (whole[..whole.len() - 1].to_vec(), "cut short"),
        (flipped, "damaged"),
        (edited(|lines| lines[0]["version"] = 2.into()), "newer release"),
        (edited(|lines| lines[0]["schema"] = 999.into()), "newer release"),
        (edited(|lines| lines[0]["tables"][0]["name"] = "runs; --".into()), "unknown"),
        (edited(|lines| lines.truncate(2)), "cut short"),
        (edited(|lines| lines.push(json!([]))), "differs from its header"),
        (edited(|lines| lines[2][1] = "noon".into()), "damaged"),
        (edited(|lines| lines[2][0] = "one".into()), "cannot fill the table runs"),
    ];
    for home in Home::both() {
        let file = home.file("backup");
        fs::create_dir(home.data()).unwrap();
        for (bytes, words) in &faults {
            fs::write(&file, bytes).unwrap();
            is_refused(home.command("restore").arg(&file), words);
        }
        assert!(files(&home.data()).is_empty());
        is_refused(home.command("backup").arg(home.file("none")), "there is no installation");

        fs::write(&file, &whole).unwrap();
        home.restore(&file);
        is_refused(home.command("restore").arg(&file), "not empty");
        let server = home.serve();
        is_refused(home.command("restore").arg(&file), "in use");
        is_refused(home.command("backup").arg(&file), "exists already");
        assert_eq!(fs::read(&file).unwrap(), whole);
        assert_eq!(server.get("/api/runs/two").json::<Value>()["source"], "fn two");
    }
}
