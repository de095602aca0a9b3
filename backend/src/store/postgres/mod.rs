//! PostgreSQL, made to behave as SQLite does.

mod link;
mod url;

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures_util::TryStreamExt;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgRow};
use sqlx::{
    AssertSqlSafe, Column, ConnectOptions, Connection as _, Either, Executor, PgConnection, Postgres,
    Row as _, TypeInfo, ValueRef,
};

pub(super) use self::link::{Link, Unavailable, guard};
pub(super) use self::url::parse;
use super::engine::{Connection, Step, Steps, Transaction};
use super::value::{Row, Value};
use super::{Sql, schema, sql};

const CONNECTING_TIME: Duration = Duration::from_secs(10);

/// Takes the one lock that all writers of an installation share. Each later statement sees all that was committed
/// before it. A server that hangs with the lock is cut off.
const BEGIN_WRITING: &str = "BEGIN ISOLATION LEVEL READ COMMITTED;
    SET LOCAL idle_in_transaction_session_timeout = '10s';
    SELECT pg_advisory_xact_lock(hashtext('warpschool writes ' || current_schema()))";

/// PostgreSQL's text cannot hold NUL, so that is stored as this noncharacter and `0`, and it as itself and `1`.
const ESCAPE: char = '\u{ffff}';

fn escape(text: String) -> String {
    if !text.contains('\0') && !text.contains(ESCAPE) {
        return text;
    }
    text.replace(ESCAPE, "\u{ffff}1").replace('\0', "\u{ffff}0")
}

fn unescape(text: String) -> String {
    if text.contains(ESCAPE) {
        text.replace("\u{ffff}0", "\0").replace("\u{ffff}1", "\u{ffff}")
    } else {
        text
    }
}

/// A pool would try again until its time ran out, and then not say why.
async fn connect(options: &PgConnectOptions) -> Result<PgConnection> {
    let connected = tokio::time::timeout(CONNECTING_TIME, options.connect()).await;
    let connected = connected.ok().with_context(|| format!("no answer came in {CONNECTING_TIME:?}"))?;
    // Its text holds that of its cause.
    connected.map_err(|cause| anyhow!("{cause}"))
}

/// On a connection of its own, with no limit to its time.
async fn begin_alone(options: &PgConnectOptions, begin: &'static str) -> Result<Transaction> {
    connect(options).await?.close().await?;
    let pool = PgPoolOptions::new().max_connections(1).connect_lazy_with(options.clone());
    let mut transaction = Transaction::new(Connection::Postgres(pool.begin_with(begin).await?), None);
    transaction.execute(sql!("SET LOCAL statement_timeout = 0")).await?;
    let encoding: String = transaction.one(sql!("SELECT current_setting('server_encoding')")).await?;
    ensure!(
        ["UTF8", "SQL_ASCII"].contains(&&*encoding),
        "its encoding is {encoding}, which lacks most of the world's letters. Create it with ENCODING 'UTF8'"
    );
    Ok(transaction)
}

/// One moment's state, whatever is written meanwhile.
pub(super) async fn snapshot(options: &PgConnectOptions) -> Result<Transaction> {
    begin_alone(options, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
}

/// Fails where a server could not use the database.
pub(super) async fn check(snapshot: &mut Transaction) -> Result<()> {
    let find =
        "SELECT pg_is_in_recovery(), COALESCE(has_schema_privilege(current_schema(), 'CREATE'), FALSE)";
    let (is_standby, may_create): (bool, bool) = snapshot.one(sql!(find)).await?;
    ensure!(!is_standby, "it is a standby, which takes no writes. Name the primary");
    ensure!(may_create, "its user may not create tables. Make that user the database's owner");
    Ok(())
}

/// For filling an empty database. A server that starts meanwhile waits until that is done.
pub(super) async fn begin_filling(options: &PgConnectOptions) -> Result<Transaction> {
    let mut transaction = begin_alone(options, BEGIN_WRITING).await?;
    transaction.execute(sql!("SET LOCAL idle_in_transaction_session_timeout = 0")).await?;
    let version = schema::version(&mut transaction).await?;
    ensure!(
        transaction.one::<bool>(sql!(link::IS_UNUSED)).await?,
        "it is in use by a server. Name a new database"
    );
    ensure!(version == 0, "it is not empty: it holds an installation. Name a new database");
    Ok(transaction)
}

pub(super) fn steps<'a>(executor: impl Executor<'a, Database = Postgres>, sql: Sql) -> Steps<'a> {
    let query =
        sql.values.into_iter().fold(sqlx::query(AssertSqlSafe(sql.text)), |query, value| match value {
            Value::Text(value) => query.bind(value.map(escape)),
            Value::Integer(value) => query.bind(value),
            Value::Real(value) => query.bind(value),
            Value::Bytes(value) => query.bind(value),
        });
    Box::pin(executor.fetch_many(query).map_ok(|step| match step {
        Either::Left(done) => Step::Changed(done.rows_affected()),
        Either::Right(row) => Step::Row(Box::new(row)),
    }))
}

impl Row for PgRow {
    fn width(&self) -> usize {
        self.len()
    }

    fn name(&self, column: usize) -> &str {
        self.column(column).name()
    }

    fn is_null(&self, column: usize) -> Result<bool> {
        Ok(self.try_get_raw(column)?.is_null())
    }

    /// Where SQLite gives an integer, PostgreSQL gives one of 32 bits for a literal, and a Boolean for a condition.
    fn value(&self, column: usize) -> Result<Value> {
        Ok(match self.try_get_raw(column)?.type_info().name() {
            "INT8" => Value::Integer(self.try_get(column)?),
            "INT4" => Value::Integer(self.try_get::<Option<i32>, _>(column)?.map(i64::from)),
            "BOOL" => Value::Integer(self.try_get::<Option<bool>, _>(column)?.map(i64::from)),
            "FLOAT8" => Value::Real(self.try_get(column)?),
            "BYTEA" => Value::Bytes(self.try_get(column)?),
            "TEXT" | "NAME" => Value::Text(self.try_get::<Option<String>, _>(column)?.map(unescape)),
            other => bail!("the column {} is {other}: CAST it to a type that SQLite has", self.name(column)),
        })
    }
}
