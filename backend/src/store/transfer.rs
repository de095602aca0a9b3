//! Copies a whole installation, a few rows at a time: out of one moment's state, and into an empty database.

use std::fmt;
use std::pin::pin;

use anyhow::{Context, Result, ensure};
use futures_util::{Stream, TryStreamExt};

use super::engine::{Step, Transaction};
use super::location::Place;
use super::schema::{self, Table};
use super::sql::BATCH_ROWS;
use super::{Location, Sql, Value, postgres, sqlite};

const BATCH_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Copied {
    tables: usize,
    rows: i64,
}

impl Copied {
    pub(super) fn add_table(&mut self, rows: i64) {
        self.tables += 1;
        self.rows += rows;
    }
}

impl fmt::Display for Copied {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} rows of {} tables", self.rows, self.tables)
    }
}

impl Table {
    fn column_list(&self) -> String {
        format!("\"{}\"", self.columns.join("\", \""))
    }

    pub(super) async fn count(&self, transaction: &mut Transaction) -> Result<i64> {
        let text = format!("SELECT COUNT(*) FROM {}", self.name);
        transaction.one(Sql { text, values: Vec::new() }).await
    }

    pub(super) fn rows<'a>(
        &'a self,
        snapshot: &'a mut Transaction,
    ) -> impl Stream<Item = Result<Vec<Value>>> {
        let text = format!("SELECT {} FROM {}", self.column_list(), self.name);
        snapshot.steps(Sql { text, values: Vec::new() }).err_into().try_filter_map(move |step| async move {
            let Step::Row(row) = step else { return Ok(None) };
            let cell = |(column, null): (usize, &Value)| {
                row.value(column).map(|value| if value.is_null() { null.clone() } else { value })
            };
            self.nulls.iter().enumerate().map(cell).collect::<Result<_>>().map(Some)
        })
    }
}

/// An empty database that is being filled. Unless that is finished, it stays empty.
pub(super) struct Filling {
    transaction: Transaction,
    part: Option<sqlite::Part>,
    copied: Copied,
}

impl Filling {
    /// Makes the tables as they were at this version.
    pub async fn begin(place: Place, version: i64) -> Result<Self> {
        let (part, mut transaction) = match place {
            Place::Folder(folder) => {
                sqlite::Part::begin(&folder).await.map(|(part, open)| (Some(part), open))?
            }
            Place::Postgres(options) => (None, postgres::begin_filling(&options).await?),
        };
        schema::migrate(&mut transaction, version).await?;
        Ok(Self { transaction, part, copied: Copied::default() })
    }

    /// The table must then hold so many rows.
    pub async fn fill(
        &mut self,
        table: &Table,
        count: i64,
        rows: impl Stream<Item = Result<Vec<Value>>>,
    ) -> Result<()> {
        let (target, mut rows) = (format!("{} ({})", table.name, table.column_list()), pin!(rows));
        let (mut batch, mut bytes) = (Vec::new(), 0);
        loop {
            let row = rows.try_next().await?;
            let is_last = row.is_none();
            bytes += row.iter().flatten().map(Value::size).sum::<usize>();
            batch.extend(row);
            if batch.len() == BATCH_ROWS || bytes >= BATCH_BYTES || (is_last && !batch.is_empty()) {
                let inserted = self.transaction.execute(Sql::insert(&target, &batch)).await;
                inserted.with_context(|| format!("cannot fill the table {}", table.name))?;
                (batch, bytes) = (Vec::new(), 0);
            }
            if is_last {
                break;
            }
        }
        let held = table.count(&mut self.transaction).await?;
        ensure!(held == count, "the table {} got {held} rows of {count}", table.name);
        self.copied.add_table(count);
        Ok(())
    }

    /// Brings the tables up to date, and keeps it all.
    pub async fn finish(self) -> Result<Copied> {
        schema::update(self.transaction).await?;
        self.part.map(sqlite::Part::finish).transpose()?;
        Ok(self.copied)
    }
}

/// Copies the installation in the location's folder to its PostgreSQL database. The folder stays as it is.
pub async fn move_to_postgres(location: &Location) -> Result<Copied> {
    ensure!(location.database_url.is_some(), "name the PostgreSQL database with --database-url");
    let (folder, target) = (location.data_folder(), location.place()?);
    let source = Location::folder(&folder);
    source.expect_installation().await?;
    let _held = sqlite::take_folder(&folder).with_context(|| format!("cannot move {source}"))?;
    let moving = async {
        let snapshot = &mut sqlite::peek(&folder).await?;
        let version = schema::version(snapshot).await?;
        let mut filling = Filling::begin(target, version).await?;
        for table in schema::tables(version).await? {
            let count = table.count(snapshot).await?;
            filling.fill(&table, count, table.rows(snapshot)).await?;
        }
        filling.finish().await
    };
    moving.await.with_context(|| format!("cannot move into {location}"))
}
