//! Grading with no server: `roster`, `grade` and `check --gradescope`.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;
use std::process::Output;

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::answers::{CUDA, WGSL, changed};
use crate::server::warpschool;

fn run(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let Output { status, stdout, stderr } =
        warpschool().args(arguments).current_dir(folder).output().unwrap();
    (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        writer.start_file(*path, SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// The named columns of each row, parted by spaces.
fn columns(csv: &str, names: &[&str]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let headings = reader.headers().unwrap().clone();
    let places: Vec<_> =
        names.iter().map(|name| headings.iter().position(|each| each == *name).unwrap()).collect();
    let line = |row: csv::StringRecord| places.iter().map(|&place| &row[place]).collect::<Vec<_>>().join(" ");
    reader.records().map(|row| line(row.unwrap()).trim_end().into()).collect()
}

#[test]
fn a_roster_is_previewed_as_sorted_csv() {
    let samples = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../classroom/rules/tests/rosters"));
    let (code, out, err) = run(samples, &["roster", "preview", "canvas-gradebook.csv"]);
    assert_eq!((code, out), (0, fs::read_to_string(samples.join("expected.csv")).unwrap()));
    assert!(err.contains("Skipped row 9 (Student, Test"), "{err}");

    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("logins"), "Name,NetID\n=Bo,bo7\nAda,ada1\n").unwrap();
    let (_, out, _) = run(folder.path(), &["roster", "preview", "logins", "--domain", "x.edu"]);
    assert_eq!(out, "name,email\nAda,ada1@x.edu\n'=Bo,bo7@x.edu\n");
    fs::write(folder.path().join("names"), "Name,Year\nAda,2\n").unwrap();
    let (code, out, err) = run(folder.path(), &["roster", "preview", "names"]);
    assert!(code == 2 && out.is_empty() && err.contains("no column of addresses or logins"), "{err}");
}

#[test]
fn a_download_is_graded_whatever_else_it_holds() {
    let (wrong, broken) =
        (changed(WGSL, "a[i] + b[i]", "a[i] - b[i]"), changed(WGSL, "a[i] + b[i]", "nothing"));
    let own_zip = zipped(&[("src/answer.wgsl", WGSL.as_bytes()), ("__MACOSX/src/._answer.wgsl", b"\0")]);
    let download = zipped(&[
        ("ada_11_101_answer.wgsl", wrong.as_bytes()),
        ("ada_LATE_11_109_answer-1.wgsl", WGSL.as_bytes()),
        ("bo_12_102_work.zip", &own_zip),
        ("cy_13_103_answer.wgsl", wrong.as_bytes()),
        ("=di_14_104_answer.wgsl.txt", broken.as_bytes()),
        ("ed_15_105_answer.cu", &vec![b' '; 3 << 20]),
        ("flo_16_106_work.zip", b"no zip"),
        ("gus_17_107_answer.cu", CUDA.as_bytes()),
        (". Sari_18_assignsubmission_file_/answer.wgsl", WGSL.as_bytes()),
        ("../escape.wgsl", WGSL.as_bytes()),
    ]);
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("submissions.zip"), download).unwrap();
    let (code, out, err) = run(folder.path(), &["grade", "vector-add", "submissions.zip", "--seed", "7"]);
    let expected = [
        ". Sari 18 passed 10",
        "'=di 14 compile-error 0",
        "ada 11 passed 10 late",
        "bo 12 passed 10",
        "cy 13 failed 0",
        "ed 15 compile-error 0",
        "flo 16 missing",
        "gus 17 passed 10",
    ];
    assert_eq!(
        (code, columns(&out, &["student", "id", "verdict", "score", "late"])),
        (0, expected.map(String::from).to_vec()),
        "{err}"
    );
    assert!(out.contains("it has 3072 KB") && out.contains("Not read: flo_16_106_work.zip"), "{out}");
    assert!(err.contains("escape.wgsl (its path leads out of the zip)") && err.contains("--seed 7"), "{err}");
}

#[test]
fn a_folder_is_graded_and_links_are_not_followed() {
    let folder = tempfile::tempdir().unwrap();
    let class = folder.path().join("class");
    fs::create_dir_all(class.join("bo")).unwrap();
    fs::write(class.join("ada.wgsl"), WGSL).unwrap();
    std::os::unix::fs::symlink("../ada.wgsl", class.join("bo/answer.wgsl")).unwrap();
    let (code, ..) =
        run(folder.path(), &["grade", "vector-add", "class", "--points", "80,15,5", "-o", "out.csv"]);
    let csv = fs::read_to_string(folder.path().join("out.csv")).unwrap();
    assert_eq!(
        columns(&csv, &["student", "verdict", "score", "findings"]),
        ["ada passed 100 15", "bo missing"]
    );
    assert_eq!((code, run(folder.path(), &["grade", "vector-add", "out.csv"]).0), (0, 2));
}

#[test]
fn an_answer_that_was_never_tried_gets_no_zero() {
    let folder = tempfile::tempdir().unwrap();
    let mut files: Vec<_> = (0..8).map(|number| (format!("{number}.wgsl"), "no")).collect();
    files.push(("answer.wgsl".into(), WGSL));
    let files: Vec<_> = files.iter().map(|(path, text)| (path.as_str(), text.as_bytes())).collect();
    fs::write(folder.path().join("ada_11_101_work.zip"), zipped(&files)).unwrap();
    let (code, out, _) = run(folder.path(), &["grade", "vector-add", "."]);
    assert_eq!((code, columns(&out, &["student", "verdict", "score"])), (2, vec!["ada not-judged".into()]));
}

#[test]
fn code_that_the_simulator_lacks_gets_no_score() {
    let folder = tempfile::tempdir().unwrap();
    let video = r#"asm volatile("vadd.s32.s32.s32 %0, %0, %0;" : "+r"(n)); int i"#;
    fs::write(folder.path().join("ada.cu"), changed(CUDA, "int i", video)).unwrap();
    let (code, out, _) = run(folder.path(), &["grade", "vector-add", "."]);
    assert_eq!((code, columns(&out, &["verdict", "score"])), (2, vec!["not-judged".to_string()]));
    run(folder.path(), &["check", "vector-add", "ada.cu", "--gradescope", "results.json"]);
    assert!(!folder.path().join("results.json").exists());
}

#[test]
fn gradescope_shows_nothing_of_hidden_cases_before_release() {
    let folder = tempfile::tempdir().unwrap();
    let results = |source: Option<&str>| -> Value {
        let name = source.map_or("absent.wgsl", |source| {
            fs::write(folder.path().join("a.wgsl"), source).unwrap();
            "a.wgsl"
        });
        run(folder.path(), &["check", "vector-add", name, "--gradescope", "out/results.json"]);
        serde_json::from_slice(&fs::read(folder.path().join("out/results.json")).unwrap()).unwrap()
    };
    let right = results(Some(WGSL));
    let sum: f64 =
        right["tests"].as_array().unwrap().iter().map(|test| test["score"].as_f64().unwrap()).sum();
    assert_eq!((&right["score"], &right["output_format"], sum.round()), (&json!(10.0), &json!("text"), 10.0));

    let wrong = results(Some(&changed(WGSL, "a[i] + b[i]", "a[i] - b[i]")));
    let tests = wrong["tests"].as_array().unwrap();
    let (shown, secret): (Vec<_>, Vec<_>) = tests.iter().partition(|test| test["visibility"] == "visible");
    assert!(shown[0]["output"].as_str().unwrap().contains("c["), "{wrong}");
    assert_eq!(secret[0]["output"], "This case is hidden, and tells no more.");
    assert_eq!(secret.last().unwrap()["name"], "Within budget");

    let stray = "if (params.n == 769u) { c[i + 5000u] = 0.0; } c[i] = a[i]";
    let stray = results(Some(&changed(WGSL, "c[i] = a[i]", stray)));
    assert!(stray["score"] != 10.0 && !stray["output"].as_str().unwrap().contains("hidden"), "{stray}");

    let broken = results(Some(&changed(WGSL, "a[i] + b[i]", "nothing")));
    let output = broken["output"].as_str().unwrap();
    assert!(broken["score"] == 0.0 && output.contains("nothing") && !output.contains('\u{1b}'), "{output}");
    assert_eq!(results(None)["tests"][0]["output"], "There is no file named absent.wgsl.");
}
