//! Reads what the command line names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use warpschool_authoring::LoadError;
use warpschool_judge::{Content, ExerciseError, Files};
use warpschool_sandbox::jail::Cancel;
use warpschool_sandbox::{Sandbox, clean_source};

/// Far past the limit on a source, which is reported with the file's size, yet an end to `/dev/zero`.
const MAX_READ_BYTES: u64 = 64 << 20;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_READ_BYTES).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(bytes)
}

pub fn read_source(path: &Path) -> Result<String> {
    Ok(source_text(&read_bytes(path)?))
}

/// UTF-8, or what its byte-order mark says.
pub fn source_text(bytes: &[u8]) -> String {
    clean_source(&encoding_rs::UTF_8.decode(bytes).0)
}

pub fn read_folder(folder: &Path) -> Result<Files> {
    ensure!(!folder.is_file(), "{} is a file; name the exercise's folder", folder.display());
    warpschool_judge::read_folder(folder)
        .with_context(|| format!("cannot read the folder {}", folder.display()))
}

/// An exercise takes its id from its folder's name, and its lesson from the folder above. Gives both, the lesson first.
pub fn names(folder: &Path) -> (String, String) {
    let full = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let mut names = full.iter().rev().map(|name| name.to_string_lossy().into_owned());
    let id = names.next().unwrap_or_default();
    (names.next().unwrap_or_default(), id)
}

pub fn load_exercise(sandbox: &Sandbox, folder: &Path, files: &Files) -> Result<Content, LoadError> {
    let (lesson, id) = names(folder);
    warpschool_authoring::load(sandbox, &lesson, &id, files, &Cancel::default())
        .map_err(|error| all_within(folder, error))
}

pub fn all_within(folder: &Path, error: LoadError) -> LoadError {
    match error {
        LoadError::Problems(all) => {
            LoadError::Problems(all.into_iter().map(|it| within(folder, it)).collect())
        }
        unavailable => unavailable,
    }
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
