//! What the binary carries with it: the lessons, the web files and the runner.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use warpschool_judge::{Content, Course, Files};
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::toolchain::Toolchain;

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

pub fn course() -> Result<Course> {
    let files =
        |table: &[(&str, &[u8])]| table.iter().map(|&(path, bytes)| (path.into(), bytes.into())).collect();
    Course::load(&files(LESSONS))
        .and_then(|course| course.with_references(&files(REFERENCES)))
        .context("a built-in lesson is broken")
}

/// One exercise, without the time that loading the whole course takes.
pub fn exercise(id: &str) -> Result<Option<Content>> {
    let definition = format!("/{id}/exercise.toml");
    let lesson = LESSONS.iter().find_map(|(path, _)| path.strip_suffix(&definition));
    let content = lesson.map(|lesson| Content::load(lesson, id, exercise_files(lesson, id)));
    content.transpose().context("a built-in exercise is broken")
}

pub fn sandbox() -> Result<Sandbox> {
    let (_, runner) =
        RUNNER.first().context("this binary was built without its runner: build it with `./x build`")?;
    Sandbox::new(Toolchain::find(), runner).context("cannot hold the runner in memory")
}

/// Paths and bytes.
pub fn web_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    WEB.iter().copied()
}

pub fn web_file(path: &str) -> Option<Cow<'static, [u8]>> {
    match LIVE_PAGES.filter(|_| !path.contains("..")) {
        Some(folder) => std::fs::read(format!("{folder}/{path}")).ok().map(Cow::Owned),
        None => WEB.iter().find(|&&(own, _)| own == path).map(|&(_, bytes)| bytes.into()),
    }
}

/// The files of a built-in exercise's folder.
pub fn exercise_files(lesson: &str, exercise: &str) -> Files {
    let folder = format!("{lesson}/{exercise}/");
    let within = |&(path, bytes): &(&str, &[u8])| Some((path.strip_prefix(&folder)?.into(), bytes.into()));
    LESSONS.iter().filter_map(within).collect()
}

/// The version, and a digest of the lessons and references. Servers and workers that agree on it grade alike.
pub fn release() -> &'static str {
    static RELEASE: LazyLock<String> = LazyLock::new(|| {
        let files = LESSONS.iter().chain(REFERENCES);
        let digest =
            files.fold(Sha256::new(), |sum, (path, bytes)| sum.chain_update(path).chain_update(bytes));
        format!("{}+{}", env!("CARGO_PKG_VERSION"), hex::encode(&digest.finalize()[..4]))
    });
    &RELEASE
}
