//! Deletes what is old or of no more use, so that only people's work makes the database grow.

use std::num::NonZero;
use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::Result;

use super::engine::Engine;
use super::{Db, Sql, Store, now, sql};

const MEGABYTES: NonZero<u32> = NonZero::new(512).unwrap();
const HISTORY_MILLISECONDS: i64 = 365 * 24 * 3600 * 1000;

/// Each deletes rows that ended before `$1`. Like all of this file's, it takes a few at a time, since submissions
/// wait meanwhile.
const EXPIRED: [&str; 3] = [
    "DELETE FROM sessions WHERE secret IN (SELECT secret FROM sessions WHERE expires_at < $1 LIMIT 500)",
    "DELETE FROM links WHERE secret IN (SELECT secret FROM links WHERE expires_at < $1 LIMIT 500)",
    "DELETE FROM password_tries WHERE subject IN (SELECT subject FROM password_tries WHERE forgiven_at < $1 LIMIT 500)",
];
const OLD_DRAFTS: &str =
    "DELETE FROM drafts WHERE id IN (SELECT id FROM drafts WHERE is_current = 0 AND saved_at < $1 LIMIT 500)";
/// A version's files are frozen, and a draft names its own by their hashes.
const UNUSED_FILES: &str = "DELETE FROM exercise_files WHERE (exercise, hash) IN (
    SELECT exercise, hash FROM exercise_files JOIN exercises ON id = exercise
    WHERE is_frozen = 0 AND draft NOT LIKE '%' || hash || '%' LIMIT 20)";

#[derive(Clone, Copy, clap::Args)]
pub struct Limits {
    /// What stored runs may take of the database. The oldest go first
    #[arg(long, value_name = "N", default_value_t = MEGABYTES)]
    pub runs_megabytes: NonZero<u32>,
    /// What compiled kernels may take of the database. Those used longest ago go first
    #[arg(long, value_name = "N", default_value_t = MEGABYTES)]
    pub cache_megabytes: NonZero<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { runs_megabytes: MEGABYTES, cache_megabytes: MEGABYTES }
    }
}

impl Limits {
    /// Those of runs, and of the cache.
    pub(super) fn bounds(self) -> (Bound, Bound) {
        let runs = Bound::new(
            self.runs_megabytes,
            "SELECT created_at, id FROM (
                 SELECT created_at, id, SUM(bytes) OVER (ORDER BY created_at DESC, id DESC) AS newer FROM runs
             ) AS sums WHERE newer > $1 ORDER BY newer LIMIT 1",
            "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE (created_at, id) <= ($1, $2) LIMIT 500)",
        );
        let cache = Bound::new(
            self.cache_megabytes,
            "SELECT used_at, id FROM (
                 SELECT used_at, id, SUM(bytes) OVER (ORDER BY used_at DESC, id DESC) AS newer FROM compile_cache
             ) AS sums WHERE newer > $1 ORDER BY newer LIMIT 1",
            "DELETE FROM compile_cache WHERE id IN (
                 SELECT id FROM compile_cache WHERE (used_at, id) <= ($1, $2) LIMIT 500)",
        );
        (runs, cache)
    }
}

/// Holds a table to a size, give or take the sixteenth that each server writes between two prunings.
pub(super) struct Bound {
    bytes: i64,
    until_pruning: AtomicI64,
    /// Finds the newest row that does not fit. It reads the whole table's index, and so stays out of the writers' way.
    find: &'static str,
    /// Deletes that row and older ones.
    delete: &'static str,
}

impl Bound {
    fn new(megabytes: NonZero<u32>, find: &'static str, delete: &'static str) -> Self {
        let bytes = i64::from(megabytes.get()) << 20;
        Self { bytes, until_pruning: AtomicI64::new(bytes / 16), find, delete }
    }

    pub async fn note_write(&self, bytes: i64, db: &mut Db) -> Result<()> {
        if self.until_pruning.fetch_sub(bytes, Ordering::Relaxed) <= bytes {
            self.prune(db).await?;
        }
        Ok(())
    }

    async fn prune(&self, db: &mut Db) -> Result<u64> {
        self.until_pruning.store(self.bytes / 16, Ordering::Relaxed);
        match sql!(self.find, self.bytes).maybe::<(i64, String)>(db).await? {
            Some((time, id)) => exhaust(db, || sql!(self.delete, time, id)).await,
            None => Ok(0),
        }
    }
}

/// Runs a statement until it finds nothing more to delete, and gives the number of rows.
async fn exhaust(db: &mut Db, delete: impl Fn() -> Sql) -> Result<u64> {
    let mut total = 0;
    loop {
        match delete().run(db).await? {
            0 => return Ok(total),
            rows => total += rows,
        }
    }
}

impl Store {
    /// Gives the number of rows that went. Any number of servers may do this at once.
    pub async fn prune(&self) -> Result<u64> {
        let (db, now) = (&mut self.db(), now());
        let mut rows = self.runs.prune(db).await? + self.cache.prune(db).await?;
        for delete in EXPIRED {
            rows += exhaust(db, || sql!(delete, now)).await?;
        }
        rows += exhaust(db, || sql!(OLD_DRAFTS, now - HISTORY_MILLISECONDS)).await?;
        rows += exhaust(db, || sql!(UNUSED_FILES)).await?;
        if let Engine::Sqlite(pools) = &self.engine {
            pools.shorten_log().await?;
        }
        Ok(rows)
    }
}
