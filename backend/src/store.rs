//! The database: runs, and the cache of compiled sources. Each is bounded, and drops its oldest rows.

use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, bail};
use sha2::{Digest, Sha256};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{SqlSafeStr, SqlitePool};
use warpschool_api::{Compiled, Language, Run};

const MIGRATIONS: [(i64, &str, &str); 1] =
    [(1, "runs and compile cache", include_str!("../migrations/0001_runs_and_compile_cache.sql"))];

const PRUNE_RUNS: &str = "DELETE FROM runs WHERE id IN (SELECT id FROM (
    SELECT id, SUM(bytes) OVER (ORDER BY created_at DESC, id DESC) AS newer FROM runs) AS sums WHERE newer > $1)";
const PRUNE_CACHE: &str = "DELETE FROM compile_cache WHERE id IN (SELECT id FROM (
    SELECT id, SUM(bytes) OVER (ORDER BY used_at DESC, id DESC) AS newer FROM compile_cache) AS sums WHERE newer > $1)";

pub struct Store {
    pool: SqlitePool,
    runs: Bound,
    cache: Bound,
}

/// Holds a table to a size, give or take the sixteenth that is written between two prunings.
struct Bound {
    prune: &'static str,
    bytes: i64,
    until_pruning: AtomicI64,
}

impl Bound {
    fn new(prune: &'static str, bytes: i64) -> Self {
        Self { prune, bytes, until_pruning: AtomicI64::new(0) }
    }

    async fn note_write(&self, bytes: i64, pool: &SqlitePool) -> Result<()> {
        if self.until_pruning.fetch_sub(bytes, Ordering::Relaxed) <= bytes {
            self.until_pruning.store(self.bytes / 16, Ordering::Relaxed);
            sqlx::query(self.prune).bind(self.bytes).execute(pool).await?;
        }
        Ok(())
    }
}

pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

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
    /// Makes the folder and the database if need be. Runs may take `bytes`, and so may the cache.
    pub async fn open(folder: &Path, bytes: i64) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        let options =
            SqliteConnectOptions::new().filename(folder.join("warpschool.sqlite")).create_if_missing(true);
        let options = options.journal_mode(SqliteJournalMode::Wal);
        let pool = SqlitePoolOptions::new().max_connections(4).connect_with(options).await?;
        let migrations = MIGRATIONS.map(|(version, name, sql)| {
            Migration::new(version, name.into(), MigrationType::Simple, sql.into_sql_str(), false)
        });
        match Migrator::with_migrations(migrations.into()).run(&pool).await {
            Err(MigrateError::VersionMissing(_)) => bail!("it was written by a newer release of Warpschool"),
            other => other?,
        }
        Ok(Self { pool, runs: Bound::new(PRUNE_RUNS, bytes), cache: Bound::new(PRUNE_CACHE, bytes) })
    }

    pub async fn add_run(&self, run: &Run) -> Result<()> {
        let report = serde_json::to_string(&run.report)?;
        let bytes = (run.source.len() + report.len()) as i64;
        sqlx::query(
            "INSERT INTO runs (id, created_at, bytes, exercise, language, source, report)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
        )
        .bind(&run.id)
        .bind(run.created_at)
        .bind(bytes)
        .bind(&run.exercise)
        .bind(run.language.id())
        .bind(&run.source)
        .bind(report)
        .execute(&self.pool)
        .await?;
        self.runs.note_write(bytes, &self.pool).await
    }

    pub async fn run(&self, id: &str) -> Result<Option<Run>> {
        let query =
            sqlx::query_as("SELECT created_at, exercise, language, source, report FROM runs WHERE id = $1");
        let row: Option<(i64, String, String, String, String)> =
            query.bind(id).fetch_optional(&self.pool).await?;
        let Some((created_at, exercise, language, source, report)) = row else { return Ok(None) };
        let language = Language::from_id(&language).context("a stored run has an unknown language")?;
        Ok(Some(Run {
            pictures: Vec::new(),
            id: id.into(),
            exercise,
            language,
            source,
            created_at,
            report: serde_json::from_str(&report)?,
        }))
    }

    pub async fn cache(&self, key: &CacheKey, compiled: &Compiled) -> Result<()> {
        let compiled = serde_json::to_string(compiled)?;
        let bytes = compiled.len() as i64;
        sqlx::query(
            "INSERT INTO compile_cache (id, used_at, bytes, compiled) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        )
        .bind(&key.0)
        .bind(now())
        .bind(bytes)
        .bind(compiled)
        .execute(&self.pool)
        .await?;
        self.cache.note_write(bytes, &self.pool).await
    }

    pub async fn cached(&self, key: &CacheKey) -> Result<Option<Compiled>> {
        let query =
            sqlx::query_scalar("UPDATE compile_cache SET used_at = $1 WHERE id = $2 RETURNING compiled");
        let rows: Vec<String> = query.bind(now()).bind(&key.0).fetch_all(&self.pool).await?;
        Ok(rows.first().map(|compiled| serde_json::from_str(compiled)).transpose()?)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use warpschool_api::Report;

    use super::*;

    #[tokio::test]
    async fn the_cache_drops_what_was_used_longest_ago() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let store = Store::open(folder.path(), 2500).await?;
        let compiled = Compiled::failed("x".repeat(1000));
        let [first, second, third] = ["a", "b", "c"].map(|source| CacheKey::new("compiler", source));
        store.cache(&first, &compiled).await?;
        store.cache(&second, &compiled).await?;
        tokio::time::sleep(Duration::from_millis(2)).await;
        assert_eq!(store.cached(&first).await?, Some(compiled.clone()));
        store.cache(&third, &compiled).await?;
        assert_eq!(store.cached(&second).await?, None);
        assert!(store.cached(&first).await?.is_some() && store.cached(&third).await?.is_some());
        assert_eq!(store.cached(&CacheKey::new("a newer compiler", "a")).await?, None);
        Ok(())
    }

    #[tokio::test]
    async fn the_oldest_runs_make_room() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let store = Store::open(folder.path(), 25_000).await?;
        let run = |created_at: i64| Run {
            pictures: Vec::new(),
            id: created_at.to_string(),
            exercise: "'); DROP TABLE runs; --".into(),
            language: Language::Wgsl,
            source: "x".repeat(10_000),
            created_at,
            report: Report::default(),
        };
        for time in 1..=3 {
            store.add_run(&run(time)).await?;
        }
        assert_eq!((store.run("1").await?, store.run("2").await?), (None, Some(run(2))));
        Ok(())
    }

    #[tokio::test]
    async fn a_newer_database_is_refused() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let store = Store::open(folder.path(), 1).await?;
        sqlx::query("UPDATE _sqlx_migrations SET version = 999 WHERE version = 1")
            .execute(&store.pool)
            .await?;
        let error = Store::open(folder.path(), 1).await.err().context("it opened")?;
        assert!(error.to_string().contains("newer release"));
        Ok(())
    }
}
