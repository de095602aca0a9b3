//! What the binary carries with it: the lessons, the web files and the runner.

use anyhow::{Context, Result};
use warpschool_judge::Course;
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

pub fn sandbox() -> Result<Sandbox> {
    let (_, runner) =
        RUNNER.first().context("this binary was built without its runner: build it with `./x build`")?;
    Sandbox::new(Toolchain::find(), runner).context("cannot hold the runner in memory")
}

/// Paths and bytes.
pub fn web_files() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    WEB.iter().copied()
}

pub fn web_file(path: &str) -> Option<&'static [u8]> {
    WEB.iter().find(|&&(own, _)| own == path).map(|&(_, bytes)| bytes)
}
