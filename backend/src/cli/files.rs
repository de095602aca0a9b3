//! Reads what the command line names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use warpschool_judge::{Content, ExerciseError, Files};
use warpschool_sandbox::clean_source;

/// Far past the limit on a source, which is reported with the file's size, yet an end to `/dev/zero`.
const MAX_READ_BYTES: u64 = 64 << 20;

/// UTF-8, or what its byte-order mark says.
pub fn read_source(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_READ_BYTES).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(clean_source(&encoding_rs::UTF_8.decode(&bytes).0))
}

pub fn read_folder(folder: &Path) -> Result<Files> {
    warpschool_judge::read_folder(folder)
        .with_context(|| format!("cannot read the folder {}", folder.display()))
}

/// The exercise takes its id from its folder's name, and its lesson from the folder above.
pub fn load_exercise(folder: &Path, files: Files) -> Result<Content, ExerciseError> {
    let full = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let mut names = full.iter().rev().map(|name| name.to_string_lossy());
    let (id, lesson) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    Content::load(&lesson, &id, files).map_err(|error| within(folder, error))
}

/// Names the faulty file by its path from where the command runs.
pub fn within(folder: &Path, error: ExerciseError) -> ExerciseError {
    ExerciseError { file: folder.join(&error.file).display().to_string(), ..error }
}

/// The folders in which a file of this name lies, each ending in a slash unless it is the top one.
pub fn folders_with<'a>(files: &'a Files, name: &'a str) -> impl Iterator<Item = &'a str> {
    files.keys().filter_map(move |path| {
        let (folder, own) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        own.eq_ignore_ascii_case(name).then_some(folder)
    })
}
