mod features;
mod format;
mod lessons;
mod machine;
mod pictures;
mod scripts;
mod sweeps;
mod verdicts;
mod webgpu;

use std::path::Path;

use warpschool_api::{Language, Report};
use warpschool_judge::{
    Code, Exercise, Files, Selection, SimulatorDevice, compare, execute, prepare, read_folder,
};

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

/// Without the edits, which would not fit the solutions that tests put in.
fn vector_add() -> Files {
    let mut files = folder("foundations/vector-add");
    files.remove("wrong/edits.toml");
    files
}

const EVERY_CASE: Selection = Selection { secret: Some(1), reveal_hidden: true, large: false };

async fn simulate(files: &Files, wgsl: &str, selection: Selection) -> Report {
    let prepared = prepare(&Exercise::load("test", files).unwrap(), selection).unwrap();
    let execution =
        execute(&prepared.plan().for_answer(wgsl), &mut SimulatorDevice::new(Code::Wgsl(wgsl.into()))).await;
    compare(&prepared, Language::Wgsl, &execution)
}

fn judge_with(files: &Files, wgsl: &str, selection: Selection) -> Report {
    pollster::block_on(simulate(files, wgsl, selection))
}

fn judge(files: &Files, wgsl: &str) -> Report {
    judge_with(files, wgsl, EVERY_CASE)
}
