//! Sends the scores that wait. A score is leased before it is sent, and counts as sent only once the LMS has said so.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{JoinHandle, JoinSet};
use warpschool_campus::http::{Failure, Outlook, TIME_LIMIT};
use warpschool_campus::lti::{Platform, Score};

use super::platforms;
use crate::server::App;
use crate::server::error::Error;
use crate::store::{Cursor, Db, Read, now, sql};

/// For each platform, from each server. Canvas throttles those who send many at once.
const AT_ONCE: u32 = 4;
/// Longer than the requests for two access tokens and a score.
const LEASE: i64 = 3 * TIME_LIMIT.as_millis() as i64 + 5000;
/// Moodle compares timestamps in whole seconds.
const SPACING: i64 = 1000;
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const LONGEST_WAIT: Duration = Duration::from_secs(900);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(6 * 3600);

struct Parcel {
    column: String,
    person: String,
    revision: i64,
    failures: u32,
    url: String,
    score: Score,
}

impl Read for Parcel {
    fn read(row: &mut Cursor) -> anyhow::Result<Self> {
        let (column, person, revision, failures, url, subject, points, maximum, is_excused, time) =
            row.read()?;
        let comment = bool::then(is_excused, || "Excused in Warpschool.".into());
        Ok(Self {
            column,
            person,
            revision,
            failures,
            url,
            score: Score { subject, points, maximum, comment, time },
        })
    }
}

/// One second, doubled for each failure before.
fn back_off(failures: u32, longest: Duration) -> Duration {
    Duration::from_secs(1 << failures.min(20)).min(longest)
}

fn after(wait: Duration) -> i64 {
    now() + wait.as_millis() as i64
}

/// Each platform has a task of its own, so that a slow one holds up no other.
pub async fn keep_sending(app: Arc<App>) {
    let mut senders = HashMap::<String, JoinHandle<()>>::new();
    while app.stopping.run_until_cancelled(tokio::time::sleep(Duration::from_millis(500))).await.is_some() {
        senders.retain(|_, sender| !sender.is_finished());
        let ready = sql!(
            "SELECT id FROM lti_platforms WHERE paused_until <= $1 AND EXISTS (SELECT 1 FROM lti_scores
                 WHERE state = 'waiting' AND platform = lti_platforms.id AND not_before <= $1 AND leased_until < $1)",
            now()
        );
        let ready = ready.all::<String>(&mut app.store.db()).await.map_err(Error::from);
        for platform in ready.unwrap_or_default() {
            senders.entry(platform.clone()).or_insert_with(|| app.tasks.spawn(drain(app.clone(), platform)));
        }
    }
}

async fn drain(app: Arc<App>, platform: String) {
    // A fault of the database is in the log, and the leases that it leaves run out.
    while !app.stopping.is_cancelled() && send_some(&app, &platform).await.unwrap_or(false) {}
}

/// Whether there were any.
async fn send_some(app: &Arc<App>, id: &str) -> Result<bool, Error> {
    let platform = Arc::new(platforms::by_id(&mut app.store.db(), id).await?.platform);
    let services = super::services(app, &platform).await?;
    let parcels = claim(app, id).await?;
    if parcels.is_empty() {
        return Ok(false);
    }
    let results = match services.prepare_for_scores().await {
        Ok(()) => {
            let sending = parcels.into_iter().map(|parcel| send(app.clone(), platform.clone(), parcel));
            sending
                .collect::<JoinSet<_>>()
                .join_all()
                .await
                .into_iter()
                .collect::<anyhow::Result<Vec<_>>>()?
        }
        Err(failure) => parcels.into_iter().map(|parcel| (parcel, Err(failure.clone()))).collect(),
    };
    let mut db = app.store.begin().await?;
    for (parcel, result) in &results {
        record(&mut db, parcel, result).await?;
    }
    pace(&mut db, id, &results).await?;
    db.commit().await?;
    Ok(true)
}

type Sent = (Parcel, Result<(), Failure>);

async fn send(app: Arc<App>, platform: Arc<Platform>, parcel: Parcel) -> anyhow::Result<Sent> {
    let result = super::services(&app, &platform).await?.send_score(&parcel.url, &parcel.score).await;
    Ok((parcel, result))
}

async fn claim(app: &App, platform: &str) -> anyhow::Result<Vec<Parcel>> {
    let mut db = app.store.begin().await?;
    let now = now();
    let find = sql!(
        "SELECT lti_column, own.person, revision, own.failures, url, subject, points, maximum, is_excused, $2
         FROM lti_scores AS own
         JOIN lti_platforms ON lti_platforms.id = platform
         JOIN lti_columns ON lti_columns.id = lti_column
         JOIN lti_members ON lti_members.context = own.context AND lti_members.person = own.person
         WHERE state = 'waiting' AND platform = $1 AND not_before <= $2 AND leased_until < $2 AND tried_at <= $3
             AND paused_until <= $2
         ORDER BY not_before LIMIT $4",
        platform,
        now,
        now - SPACING,
        AT_ONCE
    );
    let parcels: Vec<Parcel> = find.all(&mut db).await?;
    for it in &parcels {
        let lease =
            "UPDATE lti_scores SET leased_until = $3, tried_at = $4 WHERE lti_column = $1 AND person = $2";
        sql!(lease, it.column, it.person, now + LEASE, now).run(&mut db).await?;
    }
    db.commit().await?;
    Ok(parcels)
}

async fn record(db: &mut Db, parcel: &Parcel, result: &Result<(), Failure>) -> anyhow::Result<()> {
    let Parcel { column, person, revision, failures, score, .. } = parcel;
    let release =
        "UPDATE lti_scores SET leased_until = 0 WHERE lti_column = $1 AND person = $2 AND tried_at = $3";
    if sql!(release, column, person, score.time).run(db).await? == 0 {
        return Ok(());
    }
    let (state, failures) = match result {
        Ok(()) => ("sent", 0),
        Err(Failure { outlook: Outlook::Refused, .. }) => ("refused", 0),
        Err(_) => ("waiting", failures + 1),
    };
    // A score that has changed meanwhile still waits.
    let update = sql!(
        "UPDATE lti_scores SET state = $4, problem = $5, failures = $6, not_before = $7
         WHERE lti_column = $1 AND person = $2 AND revision = $3",
        column,
        person,
        revision,
        state,
        result.as_ref().err().map(|failure| &failure.message),
        failures,
        after(back_off(parcel.failures, LONGEST_WAIT))
    );
    update.run(db).await.map(drop)
}

/// While a platform is down or throttling, no server sends it anything.
async fn pace(db: &mut Db, platform: &str, results: &[Sent]) -> anyhow::Result<()> {
    let troubles = results.iter().filter_map(|(_, result)| match result {
        Err(Failure { message, outlook: Outlook::Unavailable(asked) }) => Some((*asked, message)),
        _ => None,
    });
    let Some((asked, message)) = troubles.max() else {
        let recover = "UPDATE lti_platforms SET failures = 0, problem = NULL WHERE id = $1 AND failures > 0";
        return sql!(recover, platform).run(db).await.map(drop);
    };
    // The trouble may be one column's alone, so the others go first after the pause.
    let turn = now();
    for (parcel, _) in results.iter().filter(|(_, result)| result.is_err()) {
        let defer = "UPDATE lti_scores SET not_before = $2
                     WHERE lti_column = $1 AND state = 'waiting' AND not_before < $2";
        sql!(defer, parcel.column, turn).run(db).await?;
    }
    let so_far = sql!("SELECT failures, paused_until FROM lti_platforms WHERE id = $1", platform);
    let (failures, paused_until): (u32, i64) = so_far.maybe(db).await?.unwrap_or_default();
    // One score that breaks the LMS must not slow the others down more and more.
    let failures = if results.iter().any(|(_, result)| result.is_ok()) { 0 } else { failures };
    let pause = back_off(failures, LONGEST_PAUSE).max(asked.unwrap_or_default().min(LONGEST_RETRY_AFTER));
    tracing::warn!(platform, cause = message, seconds = pause.as_secs(), "scores wait for an LMS");
    let update = "UPDATE lti_platforms SET failures = $2, paused_until = $3, problem = $4 WHERE id = $1";
    sql!(update, platform, failures + 1, after(pause).max(paused_until), message).run(db).await.map(drop)
}
