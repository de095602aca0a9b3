//! A server's connections to PostgreSQL. One of them asks every second whether the database is there. When it is
//! not, all that waits for it fails at once; when it is back, the server starts over with new connections.

use std::fmt;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Executor, PgConnection, PgPool};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::{BEGIN_WRITING, begin_alone, connect};
use crate::store::engine::{Connection, Transaction};
use crate::store::schema;

const READERS: u32 = 6;
const PULSE: Duration = Duration::from_secs(1);
const PULSE_TIME: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(250);
/// How long a statement waits for a lost database to come back.
const GRACE: Duration = Duration::from_secs(1);
/// More than the wait for a connection and the limit of a statement: past it, the connection is dead.
const SILENCE: Duration = Duration::from_secs(65);

/// A receipt promises that the disk has the submission, whatever the database's default. PostgreSQL 17 has the
/// last limit, which also ends a transaction whose server hangs in the middle of a message.
const SETTINGS: &str = "SET statement_timeout = '30s'; SET tcp_user_timeout = '10s'; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', FALSE) WHERE current_setting('synchronous_commit') = 'off';
    SELECT set_config(name, '60s', FALSE) FROM pg_settings WHERE name = 'transaction_timeout'";

const MARK_IN_USE: &str = "SET idle_session_timeout = '30s';
    SELECT pg_advisory_lock_shared(hashtext('warpschool serves ' || current_schema()))";
pub(super) const IS_UNUSED: &str =
    "SELECT COALESCE(pg_try_advisory_xact_lock(hashtext('warpschool serves ' || current_schema())), TRUE)";

#[derive(Debug)]
pub(in crate::store) struct Unavailable;

impl fmt::Display for Unavailable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the database is unavailable")
    }
}

impl std::error::Error for Unavailable {}

#[derive(Clone)]
pub(in crate::store) struct Link(watch::Receiver<Session>);

/// The connections between two outages.
#[derive(Clone)]
pub(in crate::store) struct Session {
    pub readers: PgPool,
    /// One connection, so that a server takes one place in the queue for the lock.
    writer: PgPool,
    pub lost: CancellationToken,
}

impl Link {
    pub async fn open(options: PgConnectOptions) -> Result<Self> {
        schema::update(begin_alone(&options, BEGIN_WRITING).await?).await?;
        let watcher = watcher(&options).await?;
        let (sessions, link) = watch::channel(Session::new(&options));
        tokio::spawn(async move {
            tokio::select! {
                () = keep_connected(&options, watcher, &sessions) => {}
                () = sessions.closed() => {}
            }
        });
        Ok(Self(link))
    }

    pub async fn session(&self) -> Result<Session> {
        let mut sessions = self.0.clone();
        let live = timeout(GRACE, sessions.wait_for(|session| !session.lost.is_cancelled())).await;
        Ok(live.ok().and_then(Result::ok).ok_or(Unavailable)?.clone())
    }
}

impl Session {
    fn new(options: &PgConnectOptions) -> Self {
        let pool = |size| {
            PgPoolOptions::new()
                .max_connections(size)
                .idle_timeout(Duration::from_secs(60))
                .test_before_acquire(false)
                .after_connect(|connection, _| {
                    Box::pin(async { connection.execute(SETTINGS).await.map(drop) })
                })
                .connect_lazy_with(options.clone())
        };
        Self { readers: pool(READERS), writer: pool(1), lost: CancellationToken::new() }
    }

    pub async fn begin(self) -> Result<Transaction> {
        let open = guard(Some(&self.lost), self.writer.begin_with(BEGIN_WRITING)).await?;
        Ok(Transaction::new(Connection::Postgres(open), Some(self.lost)))
    }
}

async fn watcher(options: &PgConnectOptions) -> Result<PgConnection> {
    let mut connection = connect(options).await?;
    take_pulse(&mut connection).await?;
    timeout(PULSE_TIME, connection.execute(MARK_IN_USE)).await??;
    Ok(connection)
}

/// A server also lets go of a database that a newer one has upgraded.
async fn take_pulse(watcher: &mut PgConnection) -> Result<()> {
    let find = sqlx::query_as("SELECT MAX(version), pg_is_in_recovery() FROM _sqlx_migrations");
    let answer = timeout(PULSE_TIME, find.fetch_one(watcher)).await.context("it does not answer")?;
    let (version, is_standby): (i64, bool) = answer?;
    ensure!(version <= schema::LATEST, schema::NEWER);
    ensure!(!is_standby, "it has become a standby");
    Ok(())
}

/// Never ends.
async fn keep_connected(
    options: &PgConnectOptions,
    mut connection: PgConnection,
    sessions: &watch::Sender<Session>,
) {
    loop {
        let lost = sessions.borrow().lost.clone();
        let cause = loop {
            if timeout(PULSE, lost.cancelled()).await.is_ok() {
                break "a connection went silent".to_owned();
            }
            if let Err(cause) = take_pulse(&mut connection).await {
                break cause.to_string();
            }
        };
        lost.cancel();
        drop(connection);
        tracing::error!(cause, "lost the database");
        connection = reconnect(options).await;
        sessions.send_replace(Session::new(options));
        tracing::info!("the database is back");
    }
}

async fn reconnect(options: &PgConnectOptions) -> PgConnection {
    let mut logged = String::new();
    loop {
        match watcher(options).await.map_err(|cause| cause.to_string()) {
            Ok(connection) => return connection,
            Err(cause) if cause == logged => {}
            Err(cause) => {
                tracing::error!(cause, "cannot use the database, and will keep trying");
                logged = cause;
            }
        }
        sleep(RETRY).await;
    }
}

/// Gives up on the work once its session is lost, if it belongs to one.
pub(in crate::store) async fn guard<T>(
    lost: Option<&CancellationToken>,
    work: impl Future<Output = sqlx::Result<T>>,
) -> Result<T> {
    let Some(lost) = lost else { return Ok(work.await?) };
    match lost.run_until_cancelled(timeout(SILENCE, work)).await {
        Some(Ok(Err(cause))) if passes_with_time(&cause) => {
            tracing::warn!(%cause, "the database did not take a statement");
            Err(Unavailable.into())
        }
        Some(Ok(done)) => Ok(done?),
        Some(Err(_)) | None => {
            lost.cancel();
            Err(Unavailable.into())
        }
    }
}

fn passes_with_time(cause: &sqlx::Error) -> bool {
    // By SQLSTATE: the connection, lack of room, a shutdown or a time limit, a lock, being cut off, a standby.
    const CODES: [&str; 7] = ["08", "53", "57", "55P03", "25P03", "25P04", "25006"];
    match cause {
        sqlx::Error::Database(refusal) => {
            refusal.code().is_some_and(|code| CODES.iter().any(|start| code.starts_with(start)))
        }
        sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::PoolTimedOut => true,
        _ => false,
    }
}
