//! SQLite: one file in a folder, which its server keeps locked.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use futures_util::TryStreamExt;
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteRow, SqliteSynchronous,
};
use sqlx::{AssertSqlSafe, Column, Either, Executor, Row as _, Sqlite, SqlitePool, TypeInfo, ValueRef};
use tempfile::NamedTempFile;

use super::engine::{Connection, Step, Steps, Transaction};
use super::value::{Row, Value};
use super::{Sql, schema};

pub(super) const FILE: &str = "warpschool.sqlite";
const LOG: &str = "warpschool.sqlite-wal";
const PART: &str = "warpschool.sqlite.part";
/// The write-ahead log grows past this only while something reads for long, as a backup does.
const LOG_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub(super) struct Pools {
    pub readers: SqlitePool,
    /// One connection, so that writers wait their turn in order instead of polling SQLite's lock.
    pub writer: SqlitePool,
    log: PathBuf,
    _in_use: Arc<File>,
}

impl Pools {
    /// Makes the folder and the database if need be.
    pub async fn open(folder: &Path) -> Result<Self> {
        make_folder(folder)?;
        let in_use = lock(folder, File::try_lock_shared, "a restore or a move is under way there")?;
        version(folder).await?;
        let options = SqliteConnectOptions::new()
            .filename(folder.join(FILE))
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .pragma("journal_size_limit", LOG_BYTES.to_string())
            .pragma("secure_delete", "on");
        let writer = pool(1, options.clone()).await?;
        schema::update(begin_writing(&writer).await?).await?;
        Ok(Self { readers: pool(4, options).await?, writer, log: folder.join(LOG), _in_use: in_use.into() })
    }

    /// SQLite starts its log over only at a moment when nobody reads, which a busy server may never have.
    pub async fn shorten_log(&self) -> Result<()> {
        if fs::metadata(&self.log).is_ok_and(|log| log.len() > LOG_BYTES) {
            self.writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").await?;
        }
        Ok(())
    }
}

/// Connections stay open, since on a full disk a new one might not open.
async fn pool(size: u32, options: SqliteConnectOptions) -> Result<SqlitePool> {
    let pool = SqlitePoolOptions::new().min_connections(size).max_connections(size);
    let pool = pool.idle_timeout(None).max_lifetime(None).test_before_acquire(false);
    Ok(pool.connect_with(options).await?)
}

fn make_folder(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).context("cannot make the folder")
}

/// The lock is on the folder itself, so it leaves no file behind, and ends with its process.
fn lock(folder: &Path, take: fn(&File) -> Result<(), TryLockError>, refusal: &str) -> Result<File> {
    let held = File::open(folder).context("cannot open the folder")?;
    match take(&held) {
        Err(TryLockError::WouldBlock) => bail!("{refusal}"),
        taken => Ok(taken.map(|()| held)?),
    }
}

/// Keeps servers out of the folder until it is dropped.
pub(super) fn take_folder(folder: &Path) -> Result<File> {
    lock(folder, File::try_lock, "it is in use. Stop its server first")
}

pub(super) async fn begin_writing(pool: &SqlitePool) -> Result<Transaction> {
    Ok(Transaction::new(Connection::Sqlite(pool.begin_with("BEGIN IMMEDIATE").await?), None))
}

async fn begin_alone(options: SqliteConnectOptions) -> Result<Transaction> {
    Ok(Transaction::new(Connection::Sqlite(pool(1, options).await?.begin().await?), None))
}

pub(super) async fn in_memory() -> Result<Transaction> {
    begin_alone(SqliteConnectOptions::new().in_memory(true)).await
}

fn read_only(folder: &Path) -> SqliteConnectOptions {
    // A row may hold megabytes.
    SqliteConnectOptions::new().filename(folder.join(FILE)).read_only(true).row_buffer_size(8)
}

/// One moment's state, whatever is written meanwhile.
pub(super) async fn snapshot(folder: &Path) -> Result<Transaction> {
    begin_alone(read_only(folder)).await
}

/// Reads without making a log, as even a reader otherwise does. No server may start writing meanwhile.
fn traceless(folder: &Path) -> SqliteConnectOptions {
    read_only(folder).immutable(!folder.join(LOG).exists())
}

pub(super) async fn peek(folder: &Path) -> Result<Transaction> {
    begin_alone(traceless(folder)).await
}

/// A peek that is closed on return. A reader that lingers keeps the last writer from removing its log.
async fn glance<T>(folder: &Path, read: impl AsyncFnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
    let pool = pool(1, traceless(folder)).await?;
    let result = read(&mut Transaction::new(Connection::Sqlite(pool.begin().await?), None)).await;
    pool.close().await;
    result
}

/// That of [`schema::version`], and 0 where there is no file.
pub(super) async fn version(folder: &Path) -> Result<i64> {
    if folder.join(FILE).try_exists()? {
        glance(folder, async |db| schema::version(db).await).await
    } else {
        Ok(0)
    }
}

/// Fails where a server could not use the folder.
pub(super) async fn check(folder: &Path) -> Result<()> {
    let nearest = folder.ancestors().find(|it| it.exists()).unwrap_or(Path::new("."));
    let refusal = |path: &Path| format!("this user cannot write to {}. Change its owner", path.display());
    tempfile::tempfile_in(nearest).with_context(|| refusal(nearest))?;
    let file = folder.join(FILE);
    if file.exists() {
        File::options().append(true).open(&file).with_context(|| refusal(&file))?;
        let verdict: String =
            glance(folder, async |db| db.one(super::sql!("PRAGMA quick_check(1)")).await).await?;
        ensure!(verdict == "ok", "it is damaged ({verdict}). Restore a backup into a new folder");
    }
    Ok(())
}

/// A new database, which gets its name only once it is whole.
pub(super) struct Part {
    file: NamedTempFile,
    folder: File,
}

impl Part {
    pub async fn begin(folder: &Path) -> Result<(Self, Transaction)> {
        make_folder(folder)?;
        let held = take_folder(folder)?;
        version(folder).await?;
        // A log that was left behind would be replayed into the new file.
        if let Some(name) = [FILE, LOG].into_iter().find(|name| folder.join(name).exists()) {
            bail!("it is not empty: it holds {name}. Name a new folder, or move that away");
        }
        // That of a restore which was killed.
        _ = fs::remove_file(folder.join(PART));
        let file = tempfile::Builder::new().prefix(PART).rand_bytes(0).tempfile_in(folder)?;
        let options =
            SqliteConnectOptions::new().filename(file.path()).journal_mode(SqliteJournalMode::Memory);
        Ok((Self { file, folder: held }, begin_alone(options).await?))
    }

    pub fn finish(self) -> Result<()> {
        let name = self.file.path().with_file_name(FILE);
        self.file.as_file().sync_all()?;
        self.file.persist_noclobber(name)?;
        Ok(self.folder.sync_all()?)
    }
}

pub(super) fn steps<'a>(executor: impl Executor<'a, Database = Sqlite>, sql: Sql) -> Steps<'a> {
    let query =
        sql.values.into_iter().fold(sqlx::query(AssertSqlSafe(sql.text)), |query, value| match value {
            Value::Integer(value) => query.bind(value),
            Value::Real(value) => query.bind(value),
            Value::Text(value) => query.bind(value),
            Value::Bytes(value) => query.bind(value),
        });
    Box::pin(executor.fetch_many(query).map_ok(|step| match step {
        Either::Left(done) => Step::Changed(done.rows_affected()),
        Either::Right(row) => Step::Row(Box::new(row)),
    }))
}

impl Row for SqliteRow {
    fn width(&self) -> usize {
        self.len()
    }

    fn name(&self, column: usize) -> &str {
        self.column(column).name()
    }

    fn is_null(&self, column: usize) -> Result<bool> {
        Ok(self.try_get_raw(column)?.is_null())
    }

    fn value(&self, column: usize) -> Result<Value> {
        Ok(match self.try_get_raw(column)?.type_info().name() {
            "INTEGER" => Value::Integer(self.try_get_unchecked(column)?),
            "REAL" => Value::Real(self.try_get_unchecked(column)?),
            "BLOB" => Value::Bytes(self.try_get_unchecked(column)?),
            _ => Value::Text(self.try_get_unchecked(column)?),
        })
    }
}
