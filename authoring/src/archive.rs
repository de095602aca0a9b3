//! An exercise's folder as a zip. Nothing here touches a disk, so a refusal changes nothing.

use std::io::{self, Cursor, Read, Write};

use warpschool_judge::is_litter;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::folder::{DEFINITION_FILE, check_file, check_totals};
use crate::{Files, MAX_FILES, MAX_FOLDER_BYTES, Problem, check_files, check_id};

const ZIP: &str = "the zip";
/// Room for the headers of a full folder that does not compress.
const MAX_ZIP_BYTES: usize = MAX_FOLDER_BYTES + (1 << 20);
/// Folders and litter count here, and Finder adds an entry for each file.
const MAX_ENTRIES: usize = 10 * MAX_FILES;

#[derive(Debug)]
pub struct Imported {
    /// The name of the zipped folder, where it can be an id.
    pub id: Option<String>,
    pub files: Files,
}

/// The same files always give the same bytes.
pub fn export_zip(id: &str, files: &Files) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(format!("{id}/{path}"), SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Takes the folder that holds `exercise.toml`, at whatever depth.
pub fn import_zip(bytes: &[u8]) -> Result<Imported, Problem> {
    let all = unpack(bytes)?;
    let folders = all.keys().filter_map(|path| {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        name.eq_ignore_ascii_case(DEFINITION_FILE).then(|| folder.to_owned())
    });
    let folder = match &folders.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        [] => return Err(refusal(format!("it has no {DEFINITION_FILE}; zip the exercise's folder"))),
        many => return Err(refusal(format!("it holds {} exercises; zip each by itself", many.len()))),
    };
    let own = all.into_iter().filter_map(|(path, bytes)| Some((path.strip_prefix(&folder)?.into(), bytes)));
    let files = own.collect();
    check_files(&files)?;
    let name = folder.rsplit('/').nth(1).map(|name| name.to_lowercase().replace([' ', '_'], "-"));
    Ok(Imported { id: name.filter(|name| check_id(name).is_ok()), files })
}

fn refusal(problem: impl Into<String>) -> Problem {
    Problem::new(ZIP, None, problem)
}

fn unreadable(error: impl std::fmt::Display) -> Problem {
    refusal(format!("it is damaged, encrypted or no ordinary zip file ({error}); zip the folder again"))
}

fn unpack(bytes: &[u8]) -> Result<Files, Problem> {
    if bytes.len() > MAX_ZIP_BYTES {
        return Err(refusal(format!("it is larger than {} MiB", MAX_FOLDER_BYTES >> 20)));
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let twice = || refusal("it holds two files of one name; zip the folder again");
    if zip.has_duplicate_names() {
        return Err(twice());
    }
    if zip.len() > MAX_ENTRIES {
        let (count, mend) = (zip.len(), "zip the exercise's folder alone, without `.git`");
        return Err(refusal(format!("it has {count} files, and may have {MAX_FILES}; {mend}")));
    }
    let (mut files, mut total) = (Files::new(), 0);
    for index in 0..zip.len() {
        let entry = zip.by_index(index).map_err(unreadable)?;
        // Some of Windows's tools write backslashes.
        let name = entry.name().map_err(unreadable)?.replace('\\', "/");
        let (path, size) = (name.trim_start_matches("./"), entry.size());
        let escapes = path.starts_with('/') || path.split('/').any(|part| part == "..");
        if !escapes && (path.is_empty() || path.ends_with('/') || path.split('/').any(is_litter)) {
            continue;
        }
        check_file(path, size)?;
        if entry.is_symlink() {
            return Err(Problem::new(path, None, "this is a link; put the file itself in its place"));
        }
        total += size;
        check_totals(files.len() + 1, total)?;
        // The size is only what the zip claims.
        let mut contents = Vec::new();
        entry.take(size + 1).read_to_end(&mut contents).map_err(unreadable)?;
        if contents.len() as u64 != size {
            return Err(unreadable(format!("{path} is not of its stated size")));
        }
        if files.insert(path.into(), contents).is_some() {
            return Err(twice());
        }
    }
    Ok(files)
}
