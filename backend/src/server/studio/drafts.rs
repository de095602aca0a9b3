//! Stores drafts, within what a course may hold.

use warpschool_api::{ErrorCode, ExerciseView};
use warpschool_authoring::{self as authoring, Files};
use warpschool_classroom_api::{DraftFile, ExerciseDraft, MAX_EDITED_BYTES, OwnExercise};

use super::{aside, file_problem, refusal};
use crate::server::App;
use crate::server::error::Error;
use crate::server::library::folders::{self, Manifest};
use crate::server::library::ids::new_exercise_id;
use crate::store::{Cursor, Db, Json, Read, now, sql};

const MAX_EXERCISES: u32 = 300;
/// Of all drafts and versions.
const MAX_COURSE_BYTES: i64 = 256 << 20;

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT exercises.id, title, changed_at, number, CASE WHEN files = draft THEN 0 ELSE 1 END, draft
             FROM exercises LEFT JOIN exercise_versions ON exercise = exercises.id
               AND number = (SELECT MAX(number) FROM exercise_versions WHERE exercise = exercises.id) ",
            $rest
        )
    };
}

pub struct Draft {
    pub exercise: OwnExercise,
    pub manifest: Manifest,
}

impl Read for Draft {
    fn read(row: &mut Cursor) -> anyhow::Result<Self> {
        let (id, title, changed_at, published, has_changes, Json(manifest)) = row.read()?;
        Ok(Self { exercise: OwnExercise { id, title, changed_at, published, has_changes }, manifest })
    }
}

pub async fn all(db: &mut Db, course: &str) -> anyhow::Result<Vec<OwnExercise>> {
    let drafts: Vec<Draft> = sql!(select!("WHERE exercises.course = $1"), course).all(db).await?;
    let mut exercises: Vec<_> = drafts.into_iter().map(|draft| draft.exercise).collect();
    exercises.sort_by_cached_key(|exercise| exercise.title.to_lowercase());
    Ok(exercises)
}

impl Draft {
    pub async fn find(db: &mut Db, id: &str) -> Result<Self, Error> {
        let draft = sql!(select!("WHERE exercises.id = $1"), id).maybe(db).await?;
        draft.ok_or_else(|| Error::not_found("The exercise has been deleted."))
    }

    /// Keeps other changes to the exercise waiting until the transaction ends.
    pub async fn lock(db: &mut Db, id: &str) -> Result<Self, Error> {
        sql!("UPDATE exercises SET changed_at = $2 WHERE id = $1", id, now()).run(db).await?;
        Self::find(db, id).await
    }

    pub async fn create(app: &App, course: &str, name: &str, files: Files) -> Result<ExerciseDraft, Error> {
        let (mut db, id) = (app.store.begin().await?, new_exercise_id(name));
        let count = sql!("SELECT COUNT(*) FROM exercises WHERE course = $1", course);
        if count.one::<u32>(&mut db).await? >= MAX_EXERCISES {
            return Err(Error::conflict(&format!("A course holds at most {MAX_EXERCISES} exercises.")));
        }
        let add =
            "INSERT INTO exercises (id, course, title, draft, changed_at) VALUES ($1, $2, $3, '{}', $4)";
        sql!(add, id, course, name, now()).run(&mut db).await?;
        Self::find(&mut db, &id).await?.replace(app, db, course, files).await
    }

    pub fn revision(&self) -> String {
        folders::revision(&self.manifest)
    }

    pub fn expect_revision(self, seen: &str) -> Result<Self, Error> {
        let refusal = "The draft has changed since you saw it. Look at it again first.";
        if self.revision() == seen { Ok(self) } else { Err(Error::conflict(refusal)) }
    }

    pub async fn files(&self, db: &mut Db) -> Result<Files, Error> {
        folders::read(db, &self.exercise.id, &self.manifest).await
    }

    /// Makes these the files of a locked draft, and commits.
    pub async fn replace(
        self,
        app: &App,
        mut db: Db,
        course: &str,
        files: Files,
    ) -> Result<ExerciseDraft, Error> {
        authoring::check_files(&files).map_err(refusal)?;
        let (id, mut manifest, mut has_grown) = (&self.exercise.id, Manifest::new(), false);
        for (path, bytes) in &files {
            let hash = folders::hash(bytes);
            if !self.manifest.values().any(|old| *old == hash) {
                folders::store_one(&mut db, id, bytes).await?;
                has_grown = true;
            }
            manifest.insert(path.clone(), hash);
        }
        for old in self.manifest.values().filter(|&old| !manifest.values().any(|new| new == old)) {
            let forget = "DELETE FROM exercise_files WHERE exercise = $1 AND hash = $2 AND is_frozen = 0";
            sql!(forget, id, old).run(&mut db).await?;
        }
        if has_grown {
            check_room(&mut db, course).await?;
        }
        sql!("UPDATE exercises SET draft = $2 WHERE id = $1", id, Json(&manifest)).run(&mut db).await?;
        let stored = Self::find(&mut db, id).await?;
        db.commit().await?;

        let draft = stored.describe(course, files).await?;
        if draft.exercise.title != self.exercise.title {
            let retitle = "UPDATE exercises SET title = $2 WHERE id = $1 AND draft = $3";
            sql!(retitle, id, draft.exercise.title, Json(&manifest)).run(&mut app.store.db()).await?;
        }
        Ok(draft)
    }

    /// `files` are its own.
    pub async fn describe(self, course: &str, files: Files) -> Result<ExerciseDraft, Error> {
        let course = course.to_owned();
        aside(move || {
            let mut draft =
                ExerciseDraft { revision: self.revision(), exercise: self.exercise, ..Default::default() };
            match authoring::read(&course, &draft.exercise.id, &files) {
                Ok(content) => {
                    draft.exercise.title.clone_from(&content.entry().title);
                    draft.preview =
                        Some(ExerciseView { definition: Default::default(), ..content.view().clone() });
                }
                Err(problem) => draft.problems.push(file_problem(problem)),
            }
            let describe = |((path, bytes), revision): ((String, Vec<u8>), String)| {
                let is_edited = authoring::is_text(&path) && bytes.len() <= MAX_EDITED_BYTES;
                DraftFile {
                    path,
                    revision,
                    bytes: bytes.len(),
                    text: is_edited.then(|| authoring::text(&bytes)),
                }
            };
            draft.files = files.into_iter().zip(self.manifest.into_values()).map(describe).collect();
            draft
        })
        .await
    }
}

async fn check_room(db: &mut Db, course: &str) -> Result<(), Error> {
    let used = sql!(
        "SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM exercise_files JOIN exercises ON id = exercise
         WHERE course = $1",
        course
    );
    if used.one::<i64>(db).await? <= MAX_COURSE_BYTES {
        return Ok(());
    }
    let limit = MAX_COURSE_BYTES >> 20;
    let message = format!(
        "A course's exercises may take {limit} MB, with all their versions. Delete one with large data files."
    );
    Err(Error::new(ErrorCode::TooLarge, message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Location, Store};

    #[tokio::test]
    async fn a_course_is_full_when_its_own_files_pass_the_limit() -> anyhow::Result<()> {
        let folder = tempfile::tempdir()?;
        let db = &mut Store::open(&Location::folder(folder.path())).await?.db();
        for (course, size) in [("full", MAX_COURSE_BYTES), ("over", MAX_COURSE_BYTES + 1)] {
            let add = "INSERT INTO courses (id, title, time_zone, created_at) VALUES ($1, '', 'UTC', 0)";
            sql!(add, course).run(db).await?;
            sql!("INSERT INTO exercises VALUES ($1, $1, '', '{}', 0)", course).run(db).await?;
            sql!("INSERT INTO exercise_files VALUES ($1, '', $2, 0, $3)", course, size, vec![0_u8])
                .run(db)
                .await?;
        }
        assert!(check_room(db, "full").await.is_ok());
        assert_eq!(check_room(db, "over").await.err().map(|error| error.0.code), Some(ErrorCode::TooLarge));
        Ok(())
    }
}
