//! The database. Each part of the server keeps its own statements, in the SQL that SQLite and PostgreSQL share.
//!
//! On both, one transaction writes at a time, text sorts by its bytes, and text may hold any character.

mod backup;
mod engine;
mod location;
mod postgres;
mod pruning;
mod runs;
mod schema;
mod sql;
mod sqlite;
mod transfer;
mod value;

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};

pub use self::backup::{back_up, restore};
use self::engine::Engine;
pub use self::location::Location;
use self::pruning::Bound;
pub use self::pruning::Limits;
pub use self::runs::CacheKey;
pub use self::sql::{Db, Sql};
pub(crate) use self::sql::{row, sql};
pub use self::transfer::{Copied, move_to_postgres};
pub use self::value::{Cursor, Json, Read, ToValue, Value, Word};

const MIGRATIONS: [(i64, &str, &str); 5] = [
    (1, "runs and compile cache", include_str!("../../migrations/0001_runs_and_compile_cache.sql")),
    (2, "accounts and courses", include_str!("../../migrations/0002_accounts_and_courses.sql")),
    (3, "authoring", include_str!("../../migrations/0003_authoring.sql")),
    (4, "grading", include_str!("../../migrations/0004_grading.sql")),
    (5, "campus", include_str!("../../migrations/0005_campus.sql")),
];

pub struct Store {
    engine: Engine,
    runs: Bound,
    cache: Bound,
}

pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

pub fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// The statement would have deleted a row that another refers to.
pub fn is_still_referenced(error: &anyhow::Error) -> bool {
    let refusal = error.downcast_ref().and_then(sqlx::Error::as_database_error);
    refusal.is_some_and(|refusal| refusal.is_foreign_key_violation())
}

/// The database cannot be reached or is overloaded, which passes with time. A commit that fails so may have
/// taken effect.
pub fn is_unavailable(error: &anyhow::Error) -> bool {
    error.is::<postgres::Unavailable>()
}

impl Store {
    /// Makes the tables, or brings them up to date. What a newer release or another program wrote is refused
    /// untouched.
    pub async fn open(location: &Location) -> Result<Self> {
        let engine = Engine::open(location.place()?).await;
        let engine = engine.with_context(|| format!("cannot open {location}"))?;
        let (runs, cache) = Limits::default().bounds();
        Ok(Self { engine, runs, cache })
    }

    pub fn with_limits(self, limits: Limits) -> Self {
        let (runs, cache) = limits.bounds();
        Self { runs, cache, ..self }
    }

    /// Other servers may be using it too.
    pub fn is_shared(&self) -> bool {
        matches!(self.engine, Engine::Postgres(_))
    }

    pub fn db(&self) -> Db {
        Db::direct(self.engine.clone())
    }

    /// No other write happens until it ends, on any server: keep it short, and write through it alone meanwhile.
    pub async fn begin(&self) -> Result<Db> {
        Ok(Db::within(self.engine.begin().await?))
    }

    pub async fn ping(&self) -> Result<()> {
        sql!("SELECT COUNT(*) FROM settings").one::<i64>(&mut self.db()).await.map(drop)
    }

    /// Waits for the statements under way, and leaves SQLite's data in one file.
    pub async fn close(&self) {
        if let Engine::Sqlite(pools) = &self.engine {
            pools.readers.close().await;
            pools.writer.close().await;
        }
    }
}
