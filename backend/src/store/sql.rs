//! Statements, and where they run.

use anyhow::Result;
use futures_util::future::BoxFuture;

use super::engine::{Done, Engine, Transaction};
use super::value::{Cursor, Read, Row, Value};

/// The values of one row, for [`Db::insert`].
macro_rules! row {
    ($($value:expr),*) => { vec![$($crate::store::ToValue::to_value(&$value)),*] };
}

/// A statement and the values of its `$1`, `$2`, …. Its text is a constant, so no user's text gets into it.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::store::Sql::new($text, $crate::store::row![$($value),*])
    };
}
pub(crate) use {row, sql};

/// The most rows that one statement inserts.
pub(super) const BATCH_ROWS: usize = 40;

/// Where statements run: each by itself, or all in one transaction, which is undone unless it is committed.
pub struct Db(Route);

enum Route {
    Direct(Engine),
    Transaction(Box<Transaction>),
}

impl Db {
    pub(super) fn direct(engine: Engine) -> Self {
        Self(Route::Direct(engine))
    }

    pub(super) fn within(transaction: Transaction) -> Self {
        Self(Route::Transaction(transaction.into()))
    }

    /// The change is on the disk when this returns. It fails if any statement of the transaction did.
    pub async fn commit(self) -> Result<()> {
        match self.0 {
            Route::Direct(_) => Ok(()),
            Route::Transaction(transaction) => transaction.commit().await,
        }
    }

    /// Runs `INSERT INTO table (columns)` for many rows, a batch at a time.
    pub async fn insert(&mut self, table_and_columns: &'static str, rows: Vec<Vec<Value>>) -> Result<()> {
        for batch in rows.chunks(BATCH_ROWS) {
            Sql::insert(table_and_columns, batch).run(self).await?;
        }
        Ok(())
    }
}

pub struct Sql {
    pub(super) text: String,
    pub(super) values: Vec<Value>,
}

impl Sql {
    pub fn new(text: &'static str, values: Vec<Value>) -> Self {
        Self { text: text.into(), values }
    }

    /// `rows` is not empty.
    pub(super) fn insert(table_and_columns: &str, rows: &[Vec<Value>]) -> Self {
        let width = rows[0].len();
        let places = |row| (1..=width).map(|column| format!("${}", row * width + column)).collect::<Vec<_>>();
        let tuples: Vec<_> = (0..rows.len()).map(|row| format!("({})", places(row).join(","))).collect();
        let text = format!("INSERT INTO {table_and_columns} VALUES {}", tuples.join(","));
        Self { text, values: rows.concat() }
    }

    /// Boxed, or each handler's future would hold both databases' futures.
    fn execute(self, db: &mut Db) -> BoxFuture<'_, Result<Done>> {
        match &mut db.0 {
            Route::Direct(engine) => Box::pin(engine.execute(self)),
            Route::Transaction(transaction) => Box::pin(transaction.execute(self)),
        }
    }

    /// Gives the number of rows that changed.
    pub async fn run(self, db: &mut Db) -> Result<u64> {
        Ok(self.execute(db).await?.changed)
    }

    /// A row is one column's type, or a tuple of types that read its columns in turn.
    pub async fn all<T: Read>(self, db: &mut Db) -> Result<Vec<T>> {
        self.execute(db).await?.read()
    }

    pub async fn maybe<T: Read>(self, db: &mut Db) -> Result<Option<T>> {
        Ok(self.all(db).await?.into_iter().next())
    }

    pub async fn one<T: Read>(self, db: &mut Db) -> Result<T> {
        self.maybe(db).await?.ok_or_else(|| sqlx::Error::RowNotFound.into())
    }

    /// Each row as an object, by its columns' names.
    pub async fn objects(self, db: &mut Db) -> Result<Vec<serde_json::Map<String, serde_json::Value>>> {
        let object = |row: Box<dyn Row>| {
            (0..row.width())
                .map(|column| Ok((row.name(column).into(), row.value(column)?.into_json())))
                .collect()
        };
        self.execute(db).await?.rows.into_iter().map(object).collect()
    }
}

impl Done {
    pub(super) fn read<T: Read>(self) -> Result<Vec<T>> {
        self.rows.into_iter().map(|row| T::read(&mut Cursor::new(&*row))).collect()
    }
}
