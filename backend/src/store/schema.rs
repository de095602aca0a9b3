//! The tables: which migrations a database has had, giving it the rest, and what they add up to.

use anyhow::{Context, Result, bail, ensure};
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AssertSqlSafe, SqlSafeStr};

use super::engine::{Connection, Transaction};
use super::value::Value;
use super::{MIGRATIONS, sql, sqlite};

pub(super) const LATEST: i64 = MIGRATIONS[MIGRATIONS.len() - 1].0;
pub(super) const NEWER: &str = "it was written by a newer release of Warpschool. Run that release";
const FOREIGN: &str = "it holds another program's tables. Name one that is empty, or Warpschool's own";
const HISTORY: &str = "_sqlx_migrations";

/// What is not worth copying.
const CACHES: [&str; 1] = ["compile_cache"];

fn migrations(transaction: &Transaction) -> Vec<Migration> {
    // By their bytes, as in SQLite: no locale and no upgrade of the C library then changes an order or an index.
    let text = if transaction.is_postgres() { " TEXT COLLATE \"C\"" } else { " TEXT" };
    let migration = |(version, name, sql): (i64, &'static str, &str)| {
        let sql = AssertSqlSafe(sql.replace(" TEXT", text)).into_sql_str();
        Migration::new(version, name.into(), MigrationType::Simple, sql, false)
    };
    MIGRATIONS.map(migration).into()
}

async fn table_names(transaction: &mut Transaction) -> Result<Vec<String>> {
    let find = match transaction.is_postgres() {
        true => "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()",
        false => "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name",
    };
    transaction.all(sql!(find)).await
}

/// The number of its last migration, or 0 where it is empty. Refuses what this release must not touch.
pub(super) async fn version(transaction: &mut Transaction) -> Result<i64> {
    let tables = table_names(transaction).await?;
    if tables.is_empty() {
        return Ok(0);
    }
    ensure!(tables.iter().any(|name| name == HISTORY), FOREIGN);
    let find = sql!("SELECT version, checksum FROM _sqlx_migrations ORDER BY version");
    let applied: Vec<(i64, Vec<u8>)> = transaction.all(find).await?;
    let known: Vec<_> =
        migrations(transaction).into_iter().map(|it| (it.version, it.checksum.into_owned())).collect();
    ensure!(applied.iter().any(|(_, checksum)| *checksum == known[0].1), FOREIGN);
    let version = applied[applied.len() - 1].0;
    ensure!(version <= LATEST, NEWER);
    ensure!(
        known.starts_with(&applied),
        "its tables were made by a build of Warpschool that differs from this one"
    );
    Ok(version)
}

pub(super) async fn migrate(transaction: &mut Transaction, version: i64) -> Result<()> {
    let mut migrator = Migrator::with_migrations(migrations(transaction));
    // The transaction holds the writers' lock.
    migrator.set_locking(false);
    let migrated = match &mut transaction.connection {
        Connection::Sqlite(open) => migrator.run_to(version, &mut **open).await,
        Connection::Postgres(open) => migrator.run_to(version, &mut **open).await,
    };
    migrated.context("cannot make its tables")
}

/// Applies every migration that is due, or none.
pub(super) async fn update(mut transaction: Transaction) -> Result<()> {
    if version(&mut transaction).await? < LATEST {
        migrate(&mut transaction, LATEST).await?;
    }
    transaction.commit().await
}

pub(super) struct Table {
    pub name: String,
    pub columns: Vec<String>,
    /// Of each column's type.
    pub nulls: Vec<Value>,
}

/// The tables that a copy of this version holds, each after those that it refers to. They are read off a model, so
/// that they are the same for both databases, and leave out what an operator has added.
pub(super) async fn tables(version: i64) -> Result<Vec<Table>> {
    let model = &mut sqlite::in_memory().await?;
    migrate(model, version).await?;
    let mut waiting = Vec::new();
    for name in table_names(model).await? {
        if name != HISTORY && !CACHES.contains(&&*name) {
            let parents = sql!("SELECT \"table\" FROM pragma_foreign_key_list($1)", name);
            waiting.push((model.all::<String>(parents).await?, table(model, name).await?));
        }
    }
    let mut tables = Vec::<Table>::new();
    while !waiting.is_empty() {
        let is_placed = |parent: &String| tables.iter().any(|table| table.name == *parent);
        let next = waiting.iter().position(|(parents, _)| parents.iter().all(is_placed));
        tables.push(waiting.remove(next.context("tables refer to each other in a circle")?).1);
    }
    Ok(tables)
}

async fn table(model: &mut Transaction, name: String) -> Result<Table> {
    let find = sql!("SELECT name, type FROM pragma_table_info($1) ORDER BY cid", name);
    let (columns, types): (_, Vec<_>) = model.all::<(String, String)>(find).await?.into_iter().unzip();
    let null = |kind: String| match &*kind {
        "BIGINT" => Ok(Value::Integer(None)),
        "DOUBLE PRECISION" => Ok(Value::Real(None)),
        "TEXT" => Ok(Value::Text(None)),
        "BYTEA" => Ok(Value::Bytes(None)),
        _ => bail!("{name} has a column of type {kind}, which the databases do not share"),
    };
    Ok(Table { nulls: types.into_iter().map(null).collect::<Result<_>>()?, name, columns })
}
