//! Stored runs, and the cache of compiled sources. Each is bounded, and drops its oldest rows.

use anyhow::Result;
use sha2::{Digest, Sha256};
use warpschool_api::{Compiled, Run};

use super::{Json, Store, Word, now, sql};

/// A build's use is noted no more often, so that a class which compiles one starter does not queue to write.
const USE_MILLISECONDS: i64 = 60_000;

/// Names a build in the cache.
pub struct CacheKey(String);

impl CacheKey {
    pub fn new(compiler_id: &str, source: &str) -> Self {
        Self(hex::encode(
            Sha256::new().chain_update(Sha256::digest(compiler_id)).chain_update(source).finalize(),
        ))
    }
}

impl Store {
    pub async fn add_run(&self, run: &Run, person: Option<&str>) -> Result<()> {
        let (db, report) = (&mut self.db(), serde_json::to_string(&run.report)?);
        let bytes = (run.source.len() + report.len()) as i64;
        let insert = sql!(
            "INSERT INTO runs (id, created_at, bytes, exercise, language, source, report, person)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            run.id,
            run.created_at,
            bytes,
            run.exercise,
            Word(run.language),
            run.source,
            report,
            person
        );
        insert.run(db).await?;
        self.runs.note_write(bytes, db).await
    }

    pub async fn run(&self, id: &str) -> Result<Option<Run>> {
        let find = sql!("SELECT created_at, exercise, language, source, report FROM runs WHERE id = $1", id);
        let run = |(created_at, exercise, Word(language), source, Json(report))| Run {
            id: id.into(),
            exercise,
            language,
            source,
            created_at,
            report,
            pictures: Vec::new(),
        };
        Ok(find.maybe(&mut self.db()).await?.map(run))
    }

    pub async fn cache(&self, key: &CacheKey, compiled: &Compiled) -> Result<()> {
        let (db, compiled) = (&mut self.db(), serde_json::to_string(compiled)?);
        let bytes = compiled.len() as i64;
        let insert = sql!(
            "INSERT INTO compile_cache (id, used_at, bytes, compiled) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            key.0,
            now(),
            bytes,
            compiled
        );
        insert.run(db).await?;
        self.cache.note_write(bytes, db).await
    }

    pub async fn cached(&self, key: &CacheKey) -> Result<Option<Compiled>> {
        let (db, find) = (&mut self.db(), "SELECT used_at, compiled FROM compile_cache WHERE id = $1");
        let Some((used_at, Json(compiled))) = sql!(find, key.0).maybe::<(i64, _)>(db).await? else {
            return Ok(None);
        };
        if now() - used_at > USE_MILLISECONDS {
            sql!("UPDATE compile_cache SET used_at = $1 WHERE id = $2", now(), key.0).run(db).await?;
        }
        Ok(Some(compiled))
    }
}
