mod format;
mod lessons;

use std::path::Path;

use warpschool_judge::{Files, read_folder};

/// A folder under `lessons/`.
fn folder(path: &str) -> Files {
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../lessons").join(path)).unwrap()
}

fn text(files: &Files, name: &str) -> String {
    String::from_utf8(files[name].clone()).unwrap()
}

fn replaced(text: &str, from: &str, to: &str) -> String {
    assert!(text.contains(from), "`{from}` is not in the text");
    text.replacen(from, to, 1)
}

fn edited(mut files: Files, name: &str, from: &str, to: &str) -> Files {
    files.insert(name.into(), replaced(&text(&files, name), from, to).into());
    files
}

fn with_file(mut files: Files, name: &str, contents: &str) -> Files {
    files.insert(name.into(), contents.into());
    files
}

fn vector_add() -> Files {
    folder("foundations/vector-add")
}
