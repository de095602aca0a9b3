//! Copies a course's exercises, with every version, and its lessons.

use std::collections::HashMap;

use anyhow::Result;
use warpschool_api::ExerciseEntry;
use warpschool_classroom_api::exercise_of;

use super::{ids, versions};
use crate::store::{Db, Json, new_id, sql};

/// The ids of the copies, by those of their originals.
#[derive(Default)]
pub struct Renamed(HashMap<String, String>);

impl Renamed {
    /// An exercise's id or key, as the new course has it. A built-in exercise keeps its own.
    pub fn key(&self, old: &str) -> String {
        let id = exercise_of(old);
        self.0.get(id).map_or_else(|| old.into(), |new| format!("{new}{}", &old[id.len()..]))
    }
}

pub async fn copy(db: &mut Db, from: &str, to: &str) -> Result<Renamed> {
    let mut renamed = Renamed::default();
    for old in sql!("SELECT id FROM exercises WHERE course = $1", from).all::<String>(db).await? {
        let new = ids::new_exercise_id(ids::name_of(&old));
        let exercise = "INSERT INTO exercises (id, course, title, draft, changed_at)
                        SELECT $2, $3, title, draft, changed_at FROM exercises WHERE id = $1";
        sql!(exercise, old, new, to).run(db).await?;
        let files = "INSERT INTO exercise_files (exercise, hash, size, is_frozen, bytes)
                     SELECT $2, hash, size, is_frozen, bytes FROM exercise_files WHERE exercise = $1";
        sql!(files, old, new).run(db).await?;
        renamed.0.insert(old.clone(), new.clone());
        for version in versions::of_exercise(db, &old).await? {
            let entry = ExerciseEntry { id: new.clone(), lesson: to.into(), ..version.entry };
            let add = "INSERT INTO exercise_versions (id, exercise, number, course, format, entry, files, published_at)
                       SELECT $2, $3, number, $4, format, $5, files, published_at FROM exercise_versions WHERE id = $1";
            sql!(add, version.key, renamed.key(&version.key), new, to, Json(entry)).run(db).await?;
        }
    }
    for old in sql!("SELECT id FROM lessons WHERE course = $1", from).all::<String>(db).await? {
        let new = new_id();
        let lesson = "INSERT INTO lessons (id, course, place, revision, title, markdown, is_shown)
                      SELECT $2, $3, place, 1, title, markdown, is_shown FROM lessons WHERE id = $1";
        sql!(lesson, old, new, to).run(db).await?;
        let listed = sql!("SELECT place, exercise FROM lesson_exercises WHERE lesson = $1", old);
        for (place, exercise) in listed.all::<(u32, String)>(db).await? {
            let add = "INSERT INTO lesson_exercises (lesson, place, exercise) VALUES ($1, $2, $3)";
            sql!(add, new, place, renamed.key(&exercise)).run(db).await?;
        }
    }
    Ok(renamed)
}
