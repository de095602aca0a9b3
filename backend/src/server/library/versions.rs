//! Frozen versions.

use anyhow::{Context, Result, ensure};
use warpschool_api::ExerciseEntry;
use warpschool_classroom_api::{ExerciseKey, ExerciseVersion};
use warpschool_judge::Files;

use super::folders::{self, Manifest};
use crate::server::error::Error;
use crate::store::{Cursor, Db, Json, Read, now, sql};

const FORMAT: u32 = 1;

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT format, id, number, entry, course, published_at FROM exercise_versions AS own ",
            $rest
        )
    };
}

impl Read for ExerciseVersion {
    fn read(row: &mut Cursor) -> Result<Self> {
        ensure!(row.read::<u32>()? <= FORMAT, "an exercise's version was stored by a newer release");
        let (key, number, Json(entry), course, published_at) = row.read()?;
        Ok(Self { key, number, entry, course, published_at })
    }
}

pub async fn version(db: &mut Db, key: &str) -> Result<Option<ExerciseVersion>> {
    sql!(select!("WHERE id = $1"), key).maybe(db).await
}

/// One version, or the latest of an instructor's exercise.
pub async fn named(db: &mut Db, key: &str) -> Result<Option<ExerciseVersion>> {
    if ExerciseKey::parse(key) != Some(ExerciseKey::Latest(key)) {
        return version(db, key).await;
    }
    sql!(select!("WHERE exercise = $1 AND course IS NOT NULL ORDER BY number DESC LIMIT 1"), key)
        .maybe(db)
        .await
}

/// The latest first.
pub async fn of_exercise(db: &mut Db, id: &str) -> Result<Vec<ExerciseVersion>> {
    sql!(select!("WHERE exercise = $1 ORDER BY number DESC"), id).all(db).await
}

/// Of each of the course's exercises, by title.
pub async fn latest_in(db: &mut Db, course: &str) -> Result<Vec<ExerciseVersion>> {
    let find = sql!(
        select!(
            "WHERE course = $1
               AND number = (SELECT MAX(number) FROM exercise_versions WHERE exercise = own.exercise)"
        ),
        course
    );
    let mut versions: Vec<ExerciseVersion> = find.all(db).await?;
    versions.sort_by_cached_key(|version| version.entry.title.to_lowercase());
    Ok(versions)
}

pub async fn manifest(db: &mut Db, key: &str) -> Result<Option<Manifest>> {
    let find = sql!("SELECT files FROM exercise_versions WHERE id = $1", key);
    Ok(find.maybe(db).await?.map(|Json(manifest)| manifest))
}

pub async fn files(db: &mut Db, key: &str) -> Result<Files, Error> {
    let manifest = manifest(db, key).await?.with_context(|| format!("there is no version {key}"))?;
    folders::read(db, warpschool_classroom_api::exercise_of(key), &manifest).await
}

/// The manifest's files must be stored, and the transaction must have written the exercise's row, so that
/// no other takes the same number.
pub async fn add(
    db: &mut Db,
    course: Option<&str>,
    entry: &ExerciseEntry,
    manifest: &Manifest,
) -> Result<ExerciseVersion> {
    let next =
        sql!("SELECT COALESCE(MAX(number), 0) + 1 FROM exercise_versions WHERE exercise = $1", entry.id);
    let number = next.one(db).await?;
    let (key, published_at) = (ExerciseKey::Version(&entry.id, number).to_string(), now());
    let add = sql!(
        "INSERT INTO exercise_versions (id, exercise, number, course, format, entry, files, published_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        key,
        entry.id,
        number,
        course,
        FORMAT,
        Json(entry),
        Json(manifest),
        published_at
    );
    add.run(db).await?;
    for hash in manifest.values() {
        let keep =
            "UPDATE exercise_files SET is_frozen = 1 WHERE exercise = $1 AND hash = $2 AND is_frozen = 0";
        sql!(keep, entry.id, hash).run(db).await?;
    }
    Ok(ExerciseVersion { key, number, entry: entry.clone(), course: course.map(Into::into), published_at })
}

/// The same files give the same version.
pub(super) async fn add_built_in(
    db: &mut Db,
    entry: &ExerciseEntry,
    files: &Files,
) -> Result<ExerciseVersion> {
    let claim = sql!(
        "INSERT INTO exercises (id, title, draft, changed_at) VALUES ($1, $2, '{}', $3)
         ON CONFLICT (id) DO UPDATE SET title = $2",
        entry.id,
        entry.title,
        now()
    );
    claim.run(db).await?;
    let manifest = folders::store(db, &entry.id, files).await?;
    match sql!(select!("WHERE exercise = $1 AND files = $2"), entry.id, Json(&manifest)).maybe(db).await? {
        Some(same) => Ok(same),
        None => add(db, None, entry, &manifest).await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::embedded;
    use crate::store::{Location, Store};

    #[tokio::test]
    async fn an_upgrade_leaves_a_frozen_exercise_alone() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let db = &mut Store::open(&Location::folder(folder.path())).await?.db();
        let old = embedded::exercise_files("foundations", "vector-add");
        let entry =
            warpschool_judge::Content::load("foundations", "vector-add", old.clone())?.entry().clone();
        let mut new = old.clone();
        new.insert("README.md".into(), b"Another statement.".into());

        let first = add_built_in(db, &entry, &old).await?;
        assert_eq!(add_built_in(db, &entry, &new).await?.key, "vector-add@2");
        assert_eq!(add_built_in(db, &entry, &old).await?, first);
        assert_eq!(files(db, "vector-add@1").await.ok(), Some(old));
        assert_eq!(files(db, "vector-add@2").await.ok(), Some(new));
        Ok(())
    }
}
