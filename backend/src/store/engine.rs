//! Sends statements to whichever database it is.

use anyhow::{Result, ensure};
use futures_util::TryStreamExt;
use futures_util::stream::BoxStream;
use sqlx::{Postgres, Sqlite};
use tokio_util::sync::CancellationToken;

use super::location::Place;
use super::value::{Read, Row};
use super::{Sql, postgres, sqlite};

/// What a statement gives, piece by piece.
pub(super) type Steps<'a> = BoxStream<'a, sqlx::Result<Step>>;

pub(super) enum Step {
    Row(Box<dyn Row>),
    Changed(u64),
}

#[derive(Default)]
pub(super) struct Done {
    pub rows: Vec<Box<dyn Row>>,
    pub changed: u64,
}

async fn gather(mut steps: Steps<'_>) -> sqlx::Result<Done> {
    let mut done = Done::default();
    while let Some(step) = steps.try_next().await? {
        match step {
            Step::Row(row) => done.rows.push(row),
            Step::Changed(rows) => done.changed += rows,
        }
    }
    Ok(done)
}

#[derive(Clone)]
pub(super) enum Engine {
    Sqlite(sqlite::Pools),
    Postgres(postgres::Link),
}

impl Engine {
    pub async fn open(place: Place) -> Result<Self> {
        Ok(match place {
            Place::Folder(folder) => Self::Sqlite(sqlite::Pools::open(&folder).await?),
            Place::Postgres(options) => Self::Postgres(postgres::Link::open(*options).await?),
        })
    }

    pub async fn begin(&self) -> Result<Transaction> {
        match self {
            Self::Sqlite(pools) => sqlite::begin_writing(&pools.writer).await,
            Self::Postgres(link) => link.session().await?.begin().await,
        }
    }

    pub async fn execute(&self, sql: Sql) -> Result<Done> {
        let only_reads = sql.text.trim_start().starts_with("SELECT");
        match self {
            Self::Sqlite(pools) => {
                let pool = if only_reads { &pools.readers } else { &pools.writer };
                Ok(gather(sqlite::steps(pool, sql)).await?)
            }
            Self::Postgres(link) if only_reads => {
                let session = link.session().await?;
                postgres::guard(Some(&session.lost), gather(postgres::steps(&session.readers, sql))).await
            }
            // As on SQLite, a write waits for transactions, which rely on seeing none but their own.
            Self::Postgres(_) => {
                let mut transaction = self.begin().await?;
                let done = transaction.execute(sql).await?;
                transaction.commit().await?;
                Ok(done)
            }
        }
    }
}

pub(super) enum Connection {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

pub(super) struct Transaction {
    pub connection: Connection,
    /// A server's transaction on PostgreSQL gives up when this is cancelled.
    lost: Option<CancellationToken>,
    /// PostgreSQL would then answer a commit by rolling back, with no error.
    has_failed: bool,
}

impl Transaction {
    pub fn new(connection: Connection, lost: Option<CancellationToken>) -> Self {
        Self { connection, lost, has_failed: false }
    }

    pub fn is_postgres(&self) -> bool {
        matches!(self.connection, Connection::Postgres(_))
    }

    pub fn steps(&mut self, sql: Sql) -> Steps<'_> {
        match &mut self.connection {
            Connection::Sqlite(open) => sqlite::steps(&mut **open, sql),
            Connection::Postgres(open) => postgres::steps(&mut **open, sql),
        }
    }

    pub async fn execute(&mut self, sql: Sql) -> Result<Done> {
        let lost = self.lost.clone();
        let done = postgres::guard(lost.as_ref(), gather(self.steps(sql))).await;
        self.has_failed |= done.is_err();
        done
    }

    pub async fn all<T: Read>(&mut self, sql: Sql) -> Result<Vec<T>> {
        self.execute(sql).await?.read()
    }

    pub async fn one<T: Read>(&mut self, sql: Sql) -> Result<T> {
        self.all(sql).await?.pop().ok_or_else(|| sqlx::Error::RowNotFound.into())
    }

    pub async fn commit(self) -> Result<()> {
        ensure!(!self.has_failed, "a transaction in which a statement failed cannot be committed");
        match self.connection {
            Connection::Sqlite(open) => Ok(open.commit().await?),
            Connection::Postgres(open) => postgres::guard(self.lost.as_ref(), open.commit()).await,
        }
    }
}
