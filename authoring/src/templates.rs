//! Where a new exercise starts: a template, or a fork of another exercise.

use crate::Files;
use crate::suggest::definition;

pub struct Template {
    pub id: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    files: &'static [(&'static str, &'static [u8])],
}

macro_rules! template {
    ($id:literal, $title:literal, $summary:literal, [$($path:literal),*]) => {
        Template {
            id: $id,
            title: $title,
            summary: $summary,
            files: &[$(($path, include_bytes!(concat!("../templates/", $id, "/", $path)))),*],
        }
    };
}

pub const TEMPLATES: &[Template] = &[
    template!(
        "kernel",
        "A kernel",
        "One launch, in CUDA, OpenCL and WGSL, with a C++ reference.",
        [
            "exercise.toml",
            "README.md",
            "reference.cpp",
            "solution.cu",
            "solution.cl",
            "solution.wgsl",
            "wrong/edits.toml"
        ]
    ),
    template!(
        "reduction",
        "A reduction with a host script",
        "Several launches, shared memory, and budgets relative to the solution.",
        [
            "exercise.toml",
            "README.md",
            "reference.cpp",
            "host.rhai",
            "solution.cu",
            "solution.wgsl",
            "wrong/edits.toml"
        ]
    ),
    template!(
        "find-the-bug",
        "Find the bug",
        "The student mends a faulty starter. Its reference is in C, and makes the inputs too.",
        [
            "exercise.toml",
            "README.md",
            "reference.c",
            "solution.cu",
            "solution.wgsl",
            "starter.cu",
            "starter.wgsl"
        ]
    ),
    template!(
        "program",
        "A CUDA program",
        "The student also writes the host code: allocations, copies and the launch.",
        ["exercise.toml", "README.md", "reference.cpp", "solution.cu"]
    ),
    template!(
        "data-file",
        "A kernel on your own data",
        "Inputs from CSV files, with another file for the hidden case.",
        [
            "exercise.toml",
            "README.md",
            "reference.cpp",
            "solution.cu",
            "solution.wgsl",
            "data/spring.csv",
            "data/autumn.csv"
        ]
    ),
];

pub fn template(id: &str) -> Option<&'static Template> {
    TEMPLATES.iter().find(|template| template.id == id)
}

impl Template {
    pub fn files(&self) -> Files {
        self.files.iter().map(|&(path, bytes)| (path.into(), bytes.into())).collect()
    }
}

/// The same exercise, without what ties it to its lesson.
pub fn fork(mut files: Files) -> Files {
    if let Ok((name, mut document)) = definition(&files) {
        document.retain(|key, _| !matches!(key, "order" | "prerequisites"));
        files.insert(name, document.to_string().into());
    }
    files
}
