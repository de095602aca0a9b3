//! What an exercise's folder may hold, wherever it comes from.

use std::collections::BTreeSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use warpschool_judge::did_you_mean;

use crate::{Files, Problem};

pub const MAX_FILES: usize = 200;
pub const MAX_FILE_BYTES: usize = 8 << 20;
pub const MAX_FOLDER_BYTES: usize = 16 << 20;
const MAX_PATH_BYTES: usize = 200;
const MAX_ID_BYTES: usize = 64;

pub(crate) const DEFINITION_FILE: &str = "exercise.toml";
/// In place of a file's name, for a problem of them all.
pub(crate) const FOLDER: &str = "the folder";

pub(crate) fn extension(path: &str) -> String {
    path.rsplit_once('.').unwrap_or_default().1.to_ascii_lowercase()
}

/// Whether an editor can show this file.
pub fn is_text(path: &str) -> bool {
    const EXTENSIONS: [&str; 14] =
        ["toml", "md", "cu", "cl", "wgsl", "rhai", "c", "cpp", "h", "hpp", "svg", "csv", "tsv", "txt"];
    EXTENSIONS.contains(&extension(path).as_str())
}

/// In whatever encoding it was saved.
pub fn text(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow).decode(bytes).0.into_owned()
}

/// A file's path and bytes. Letter case does not matter.
pub(crate) fn find<'a>(files: &'a Files, path: &str) -> Option<(&'a String, &'a Vec<u8>)> {
    files.iter().find(|(own, _)| own.eq_ignore_ascii_case(path))
}

pub(crate) fn missing(files: &Files, path: &str) -> String {
    let elsewhere = files.keys().find(|own| own.rsplit('/').next() == path.rsplit('/').next());
    let mend =
        elsewhere.map_or_else(|| did_you_mean(path, files.keys()), |own| format!("; did you mean `{own}`?"));
    format!("the folder has no file `{path}`{mend}")
}

pub fn check_id(id: &str) -> Result<(), String> {
    let is_plain = id.chars().all(|each| matches!(each, 'a'..='z' | '0'..='9' | '-'));
    if is_plain && (1..=MAX_ID_BYTES).contains(&id.len()) && !id.starts_with('-') {
        return Ok(());
    }
    Err(format!("an id has 1 to {MAX_ID_BYTES} small letters, digits and hyphens, such as `my-blur`"))
}

/// Files that pass can be written under any folder, on any system, and stay inside it.
pub fn check_files(files: &Files) -> Result<(), Problem> {
    check_totals(files.len(), files.values().map(|bytes| bytes.len() as u64).sum())?;
    let paths: BTreeSet<_> = files.keys().map(|path| path.to_lowercase()).collect();
    let mut seen = BTreeSet::new();
    for (path, bytes) in files {
        check_file(path, bytes.len() as u64)?;
        let lower = path.to_lowercase();
        if lower.match_indices('/').any(|(slash, _)| paths.contains(&lower[..slash])) {
            return Err(Problem::new(path, None, "a file has the name of this one's folder; rename one"));
        }
        if !seen.insert(lower) {
            return Err(Problem::new(path, None, "another file has this name but for letter case; keep one"));
        }
    }
    Ok(())
}

pub(crate) fn check_totals(files: usize, bytes: u64) -> Result<(), Problem> {
    let problem = if files > MAX_FILES {
        format!("it has {files} files, and may have {MAX_FILES}")
    } else if bytes > MAX_FOLDER_BYTES as u64 {
        format!("its files take more than {} MiB together", MAX_FOLDER_BYTES >> 20)
    } else {
        return Ok(());
    };
    Err(Problem::new(FOLDER, None, problem))
}

pub(crate) fn check_file(path: &str, bytes: u64) -> Result<(), Problem> {
    let problem = if path.starts_with('/') || path.split('/').any(|part| part == "..") {
        "the path leads out of the exercise's folder".into()
    } else if path.len() > MAX_PATH_BYTES {
        format!("a path is at most {MAX_PATH_BYTES} bytes long")
    } else if path.split('/').any(|part| part.is_empty() || part.starts_with('.')) {
        "a name is not empty, and does not start with a dot".into()
    } else if path.contains(|each: char| each.is_control() || "\\:*?\"<>|#".contains(each)) {
        "a name has no control character, and none of \\ : * ? \" < > | #".into()
    } else if bytes > MAX_FILE_BYTES as u64 {
        format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)
    } else {
        return Ok(());
    };
    let shown = if path.is_empty() { FOLDER } else { &path[..path.floor_char_boundary(MAX_PATH_BYTES)] };
    Err(Problem::new(shown, None, problem))
}
