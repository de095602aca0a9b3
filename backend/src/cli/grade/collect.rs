//! Reads the files of a folder or a zip, and of the zips in it. Nothing is unpacked to disk.

use std::fs::{self, File};
use std::io::{Cursor, Read, Seek};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use warpschool_api::{Language, MAX_SOURCE_BYTES};
use zip::ZipArchive;

const MAX_FILES: usize = 100_000;
const MAX_TOTAL_BYTES: u64 = 2 << 30;
/// A zip within a zip is held in memory.
const MAX_INNER_ZIP_BYTES: u64 = 64 << 20;
/// Read from one zip among the files, so that one student cannot use up the total.
const MAX_SHARE_BYTES: u64 = 256 << 20;
/// The download, and a student's own zip in it.
const MAX_ZIP_DEPTH: usize = 2;
/// A source in UTF-16 takes twice the room.
const MAX_ANSWER_BYTES: u64 = 2 * MAX_SOURCE_BYTES as u64 + 2;

pub enum Contents {
    Answer(Language, Vec<u8>),
    /// An answer of this many bytes.
    TooLarge(usize),
    /// Why the file is no answer, if its name does not tell.
    Other(Option<String>),
}

pub struct Collection {
    /// By path, which is parted by `/`.
    pub files: Vec<(String, Contents)>,
    /// How many more bytes may be read.
    room: u64,
}

pub fn collect(place: &Path) -> Result<Collection> {
    let mut collection = Collection { files: Vec::new(), room: MAX_TOTAL_BYTES };
    if place.is_dir() {
        collection.add_folder(place, "")?;
    } else {
        let file = File::open(place).with_context(|| format!("cannot read {}", place.display()))?;
        let archive = ZipArchive::new(file)
            .with_context(|| format!("{} is neither a folder nor a zip", place.display()))?;
        collection.add_zip(archive, "", 1)?;
    }
    collection.files.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(collection)
}

/// An editor or an LMS may add `.txt`.
fn language(path: &str) -> Option<Language> {
    Language::from_extension(path.trim_end_matches(".txt").rsplit_once('.')?.1)
}

/// A registrar gives a student with one name a dot for the other, so `. Sari_56_…` is no hidden folder.
fn is_clutter(name: &str) -> bool {
    name == "__MACOSX" || (name.starts_with('.') && !name.starts_with(". ") && name != "." && name != "..")
}

impl Collection {
    fn add_folder(&mut self, folder: &Path, prefix: &str) -> Result<()> {
        for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))? {
            let entry = entry?;
            let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
            let path = format!("{prefix}{name}");
            if is_clutter(&name) {
                continue;
            } else if kind.is_dir() {
                self.add_folder(&entry.path(), &format!("{path}/"))?;
            } else if !kind.is_file() {
                // A link could lead to the solution.
                self.refuse(path, "it is a link, or no plain file")?;
            } else {
                match File::open(entry.path()) {
                    Ok(file) if is_zip(&path) => self.add_inner_zip(file, path, 1)?,
                    Ok(file) => self.add_file(file, entry.metadata()?.len(), path)?,
                    Err(error) => self.refuse(path, error)?,
                }
            }
        }
        Ok(())
    }

    fn add_zip(
        &mut self,
        mut archive: ZipArchive<impl Read + Seek>,
        prefix: &str,
        depth: usize,
    ) -> Result<()> {
        for index in 0..archive.len() {
            let name =
                archive.name_for_index(index).and_then(Result::ok).unwrap_or_default().replace('\\', "/");
            if name.ends_with('/') || name.split('/').any(is_clutter) {
                continue;
            }
            // Such a path could also pass for another student's.
            let is_unsafe = name.starts_with('/') || name.split('/').any(|part| part == "..");
            let name = if is_unsafe { name.replace('/', "\\") } else { name };
            let path = format!("{prefix}{}", name.trim_start_matches("./"));
            match archive.by_index(index) {
                _ if is_unsafe => self.refuse(path, "its path leads out of the zip")?,
                Err(error) => self.refuse(path, error)?,
                Ok(file) if file.is_symlink() => self.refuse(path, "it is a link")?,
                Ok(_) if is_zip(&path) && depth == MAX_ZIP_DEPTH => {
                    self.refuse(path, "the zips nest too deeply")?
                }
                Ok(file) if is_zip(&path) => match self.read(file, MAX_INNER_ZIP_BYTES)? {
                    Ok(Some(bytes)) => self.add_inner_zip(Cursor::new(bytes), path, depth + 1)?,
                    Ok(None) => {
                        self.refuse(path, format!("it is larger than {} MB", MAX_INNER_ZIP_BYTES >> 20))?
                    }
                    Err(error) => self.refuse(path, error)?,
                },
                Ok(file) => {
                    let size = file.size();
                    self.add_file(file, size, path)?;
                }
            }
        }
        Ok(())
    }

    /// One student's zip must not stop the grading of the rest.
    fn add_inner_zip(&mut self, file: impl Read + Seek, path: String, depth: usize) -> Result<()> {
        let (before, kept_back) = (self.files.len(), self.room.saturating_sub(MAX_SHARE_BYTES));
        self.room -= kept_back;
        let archive = ZipArchive::new(file).map_err(anyhow::Error::from);
        let added = archive.and_then(|archive| self.add_zip(archive, &format!("{path}/"), depth));
        self.room += kept_back;
        match added {
            Ok(()) if self.files.len() > before => Ok(()),
            Ok(()) => self.refuse(format!("{path}/"), "it is empty"),
            Err(error) => {
                self.files.truncate(before);
                self.refuse(format!("{path}/"), error)
            }
        }
    }

    fn add_file(&mut self, file: impl Read, stated_size: u64, path: String) -> Result<()> {
        let contents = match language(&path) {
            None => Contents::Other(None),
            Some(language) => match self.read(file, MAX_ANSWER_BYTES)? {
                Ok(Some(bytes)) => Contents::Answer(language, bytes),
                Ok(None) => Contents::TooLarge(stated_size.max(MAX_ANSWER_BYTES) as usize),
                Err(error) => return self.refuse(path, error),
            },
        };
        self.add(path, contents)
    }

    /// Gives no bytes if there are more than `limit`. The outer error ends the collecting.
    fn read(&mut self, file: impl Read, limit: u64) -> Result<std::io::Result<Option<Vec<u8>>>> {
        let mut bytes = Vec::new();
        let read = file.take(limit + 1).read_to_end(&mut bytes);
        self.room = self.room.checked_sub(bytes.len() as u64).with_context(|| {
            format!(
                "there is more to read than {} MB in one zip, or {} GB in all",
                MAX_SHARE_BYTES >> 20,
                MAX_TOTAL_BYTES >> 30
            )
        })?;
        Ok(read.map(|size| (size as u64 <= limit).then_some(bytes)))
    }

    fn refuse(&mut self, path: String, cause: impl ToString) -> Result<()> {
        self.add(path, Contents::Other(Some(cause.to_string())))
    }

    fn add(&mut self, path: String, contents: Contents) -> Result<()> {
        ensure!(self.files.len() < MAX_FILES, "there are more than {MAX_FILES} files");
        self.files.push((path, contents));
        Ok(())
    }
}

fn is_zip(path: &str) -> bool {
    path.to_lowercase().ends_with(".zip")
}
