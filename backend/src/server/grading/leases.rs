//! Keeps servers that share a database from grading the same job. A lease saves work and no more: a job that is
//! graded twice is still stored once.

use anyhow::Result;

use super::jobs::Job;
use crate::store::{Db, now, sql};

/// False where another server was quicker, or the job is done.
pub async fn take(db: &mut Db, job: &Job, server: &str, milliseconds: i64) -> Result<bool> {
    let take = sql!(
        "UPDATE grading_jobs SET leased_by = $4, leased_until = $5
         WHERE submission = $1 AND version = $2 AND device = $3 AND not_before <= $6
           AND (leased_until <= $6 OR leased_by = $4)",
        job.submission,
        job.version,
        job.device,
        server,
        now() + milliseconds,
        now()
    );
    Ok(take.run(db).await? == 1)
}

/// One that has run out, as while the database was down, is not taken back.
pub async fn renew(db: &mut Db, server: &str, milliseconds: i64) -> Result<()> {
    let renew = "UPDATE grading_jobs SET leased_until = $2 WHERE leased_by = $1 AND leased_until > $3";
    sql!(renew, server, now() + milliseconds, now()).run(db).await.map(drop)
}

pub async fn of_others(db: &mut Db, server: &str) -> Result<Vec<Job>> {
    let find = sql!(
        "SELECT submission, version, device, is_background, failures, person, item
         FROM grading_jobs JOIN submissions ON id = submission WHERE leased_until > $2 AND leased_by <> $1",
        server,
        now()
    );
    find.all(db).await
}
