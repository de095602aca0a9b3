//! `warpschool export`. The browser tests use the site.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use warpschool_api::{Catalogue, ExerciseView, Language};
use warpschool_judge::{Course, read_folder};

use crate::server::warpschool;

const LIST: &str = ".warpschool-export.json";

/// The exit code and standard error.
fn export(folder: &Path) -> (i32, String) {
    let output = warpschool().arg("export").arg(folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8(output.stderr).unwrap())
}

fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

#[test]
fn every_route_has_a_page_and_no_secret_goes_with_it() {
    let folder = tempfile::tempdir().unwrap();
    let site = folder.path().join("new/site");
    assert_eq!(export(&site), (0, String::new()));
    let read = |path: String| fs::read_to_string(site.join(path)).unwrap();
    assert!(read("index.html".into()).contains("<base href=\"./\" />"));
    assert!(read("playground/index.html".into()).contains("<base href=\"./../\" />"));
    let mut assets = fs::read_dir(site.join("assets")).unwrap().map(|file| file.unwrap().file_name());
    assert!(assets.all(|name| !name.to_string_lossy().starts_with("classroom")));

    let lessons = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lessons");
    let course = Course::load(&read_folder(&lessons).unwrap()).unwrap();
    let catalogue: Catalogue = serde_json::from_str(&read("api/catalogue".into())).unwrap();
    assert_eq!(&catalogue, course.catalogue());
    for lesson in &catalogue.lessons {
        assert!(read(format!("lessons/{}/index.html", lesson.id)).contains("<html data-exported"));
        assert!(read(format!("api/lessons/{}", lesson.id)).contains("text_html"));
    }
    for id in catalogue.exercises().map(|entry| &entry.id) {
        assert!(read(format!("exercises/{id}/index.html")).contains("<base href=\"./../../\" />"));
        let json = read(format!("api/exercises/{id}"));
        let view: ExerciseView = serde_json::from_str(&json).unwrap();
        assert!(!view.definition["exercise.toml"].contains("hidden = true"), "{id}");
        for solution in
            Language::ALL.into_iter().filter_map(|language| course.get(id).unwrap().solution(language))
        {
            assert!(!json.contains(&json!(solution).to_string()), "{id}");
        }
    }
    assert!(read("exercises/vector-add/index.html".into()).contains("<title>Vector addition · Warpschool"));
}

#[test]
fn a_second_export_removes_only_its_own_stale_files() {
    let folder = tempfile::tempdir().unwrap();
    let at = |path: &str| folder.path().join(path);
    let others = ["notes.txt", "assets/photo.png", "exercises/mine/index.html"];
    others.iter().for_each(|path| write(&at(path), "mine"));
    assert_eq!(export(folder.path()).0, 0);

    // As an earlier release would have left it, with one of its files changed since.
    let mut list: Value = serde_json::from_slice(&fs::read(at(LIST)).unwrap()).unwrap();
    for path in ["index.html", "exercises/gone/index.html", "assets/edited.css"] {
        write(&at(path), "old");
        list["files"][path] = json!([hex::encode(Sha256::digest("old"))]);
    }
    write(&at("assets/edited.css"), "mine");
    write(&at(LIST), &list.to_string());

    assert_eq!(export(folder.path()).0, 0);
    assert!(!at("exercises/gone").exists());
    assert!(fs::read_to_string(at("index.html")).unwrap().contains("Warpschool"));
    for path in others.into_iter().chain(["assets/edited.css"]) {
        assert_eq!(fs::read_to_string(at(path)).unwrap(), "mine");
    }
}

#[test]
fn what_is_in_the_way_is_named_and_nothing_changes() {
    let later = r#"{"version": 2, "files": {}}"#;
    for (path, text, words) in [
        ("index.html", "mine", "in the way of index.html"),
        ("api", "mine", "in the way of api/"),
        ("playground/index.html/inner", "mine", "in the way of playground/index.html"),
        (LIST, later, "later release"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join(path), text);
        let (code, error) = export(folder.path());
        assert!(code == 2 && error.contains(words), "{error}");
        assert_eq!(fs::read_to_string(folder.path().join(path)).unwrap(), text);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    symlink(&elsewhere, folder.path().join("assets")).unwrap();
    assert_eq!(export(folder.path()).0, 2);
    assert_eq!(fs::read_dir(&elsewhere).unwrap().count(), 0);
}
