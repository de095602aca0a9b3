//! Lessons as their authors write them, and the checks before they are published. None of this goes to a tab.

mod answers;
mod chapter;
mod content;
mod lazy;
mod markdown;
mod markup;
mod packing;
mod validate;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::Path;

use warpschool_api::{Catalogue, Chapter};

use crate::{ExerciseError, Files};
pub use chapter::{Benchmark, Contender, Lesson};
pub use content::Content;
pub use markdown::markdown;
pub use validate::{Check, validate};

/// A tree of lessons: `LESSON/lesson.toml` and `LESSON/EXERCISE/…`.
#[derive(Debug, Clone, Default)]
pub struct Course {
    catalogue: Catalogue,
    lessons: Vec<Lesson>,
    contents: Vec<Content>,
}

/// Reads an exercise, given its lesson's id, its own and its files.
type Reader<'a> = &'a dyn Fn(&str, &str, Files) -> Result<Content, ExerciseError>;

impl Course {
    pub fn load(files: &Files) -> Result<Self, ExerciseError> {
        Self::load_with(files, &Content::load)
    }

    pub fn load_with(files: &Files, read: Reader) -> Result<Self, ExerciseError> {
        let mut lessons = Vec::new();
        for (id, files) in subfolders(files) {
            lessons.push(Self::load_lesson(id, &files, read).map_err(|error| within(id, error))?);
        }
        lessons.sort_by_key(|(lesson, _)| lesson.order);
        let mut course = Self::default();
        for (lesson, contents) in lessons {
            course.catalogue.lessons.push(lesson.chapter.entry.clone());
            course.lessons.push(lesson);
            contents.into_iter().try_for_each(|content| course.add(content))?;
        }
        Ok(course)
    }

    /// One lesson's folder. Its prerequisites may lie in other lessons, and are not checked.
    pub fn load_lesson(
        id: &str,
        files: &Files,
        read: Reader,
    ) -> Result<(Lesson, Vec<Content>), ExerciseError> {
        let mut contents = Vec::new();
        for (exercise, files) in subfolders(files) {
            if !exercise.chars().all(|each| matches!(each, 'a'..='z' | '0'..='9' | '-')) {
                let problem = "a folder's name is its exercise's id: small letters, digits and hyphens";
                return Err(ExerciseError::new(exercise, None, problem));
            }
            contents.push(read(id, exercise, files).map_err(|error| within(exercise, error))?);
        }
        contents.sort_by_key(|content| content.exercise().definition.order);
        Ok((Lesson::load(id, files, &contents)?, contents))
    }

    /// Gives the chapters the text of their references, from the files of `kernels/src`.
    pub fn with_references(mut self, sources: &Files) -> Result<Self, ExerciseError> {
        self.lessons.iter_mut().try_for_each(|lesson| lesson.read_references(sources))?;
        Ok(self)
    }

    /// In the catalogue's order.
    pub fn lessons(&self) -> &[Lesson] {
        &self.lessons
    }

    pub fn chapter(&self, id: &str) -> Option<&Chapter> {
        self.lessons.iter().map(|lesson| &lesson.chapter).find(|chapter| chapter.entry.id == id)
    }

    fn add(&mut self, content: Content) -> Result<(), ExerciseError> {
        let (entry, exercise) = (content.entry(), content.exercise());
        let folder = format!("{}/{}", entry.lesson, entry.id);
        if let Some(twin) = self.get(&entry.id) {
            let problem = format!("the lesson `{}` has an exercise with this id too", twin.entry().lesson);
            return Err(ExerciseError::new(&folder, None, problem));
        }
        if let Some(unknown) =
            exercise.definition.prerequisites.iter().find(|id| self.get(id.get_ref()).is_none())
        {
            let problem = format!("no exercise before this one has the id `{}`", unknown.get_ref());
            return Err(within(&folder, exercise.file.error(unknown, problem)));
        }
        self.contents.push(content);
        Ok(())
    }

    pub fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    pub fn get(&self, id: &str) -> Option<&Content> {
        self.iter().find(|content| content.entry().id == id)
    }

    /// In the catalogue's order.
    pub fn iter(&self) -> impl Iterator<Item = &Content> {
        self.contents.iter()
    }
}

fn subfolders(files: &Files) -> BTreeMap<&str, Files> {
    let mut folders = BTreeMap::<_, Files>::new();
    for (path, bytes) in files {
        if let Some((folder, rest)) = path.split_once('/') {
            folders.entry(folder).or_default().insert(rest.into(), bytes.clone());
        }
    }
    folders
}

fn within(folder: &str, error: ExerciseError) -> ExerciseError {
    ExerciseError { file: format!("{folder}/{}", error.file), ..error }
}

/// Whether a file or folder of this name is one that editors and file managers leave.
pub fn is_litter(name: &str) -> bool {
    let is_known = ["__MACOSX", "Thumbs.db", "desktop.ini"].iter().any(|it| it.eq_ignore_ascii_case(name));
    name.starts_with('.') || name.ends_with('~') || is_known
}

/// Reads a folder and those within it, but for [litter](is_litter).
pub fn read_folder(folder: &Path) -> io::Result<Files> {
    const MAX_BYTES: u64 = 64 << 20;
    let entries = walkdir::WalkDir::new(folder).into_iter();
    let (mut files, mut room) = (Files::new(), MAX_BYTES);
    for entry in
        entries.filter_entry(|entry| entry.depth() == 0 || !is_litter(&entry.file_name().to_string_lossy()))
    {
        let path = entry?.into_path();
        if path.is_file() {
            let mut bytes = Vec::new();
            std::fs::File::open(&path)?.take(room + 1).read_to_end(&mut bytes)?;
            let too_large =
                || io::Error::other(format!("the folder holds more than {} MiB", MAX_BYTES >> 20));
            room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
            files
                .insert(path.strip_prefix(folder).map_err(io::Error::other)?.to_string_lossy().into(), bytes);
        }
    }
    Ok(files)
}
