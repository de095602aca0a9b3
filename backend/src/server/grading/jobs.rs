//! The grader's queue, which is rows. A crash leaves nothing to clean up, since a lease runs out by itself; and
//! only the transaction that deletes it stores a result, so none is stored twice.

use anyhow::Result;
use warpschool_api::Language;
use warpschool_classroom_api::Metric;
use warpschool_classroom_rules::grade::{ItemTerms, Outcome};

use crate::server::runner::judgement::Judgement;
use crate::store::{Cursor, Db, Json, Read, Word, now, sql};

/// A student's further job goes behind all that others submit within this many milliseconds.
const TURN_SPACING: i64 = 30_000;

#[derive(Clone, PartialEq)]
pub struct Job {
    pub submission: String,
    pub version: String,
    /// The GPU on which to time it. Empty to grade it.
    pub device: String,
    pub is_background: bool,
    pub failures: u32,
    pub person: String,
    pub item: String,
}

impl Read for Job {
    fn read(row: &mut Cursor) -> Result<Self> {
        let (submission, version, device, is_background, failures, person, item) = row.read()?;
        Ok(Self { submission, version, device, is_background, failures, person, item })
    }
}

/// All that decides a report, with the exercise's version.
pub struct Work {
    pub language: Language,
    pub seed: u64,
    pub source: String,
}

pub async fn work(db: &mut Db, submission: &str) -> Result<Work> {
    let find = "SELECT language, seed, source FROM submissions JOIN submission_sources ON submission = id WHERE id = $1";
    let (Word(language), seed, source): (_, i64, _) = sql!(find, submission).one(db).await?;
    Ok(Work { language, seed: seed.cast_unsigned(), source })
}

/// Queues a new submission, also for each regrade that is under way.
pub async fn add_live(db: &mut Db, course: &str, person: &str, item: &str, submission: &str) -> Result<()> {
    // As a condition of WHERE, the flag would have SQLite walk the whole queue.
    let last = sql!(
        "SELECT MAX(CASE WHEN is_background = 0 THEN turn END)
         FROM submissions JOIN grading_jobs ON submission = id WHERE course = $1 AND person = $2",
        course,
        person
    );
    let turn = last.one::<Option<i64>>(db).await?.map_or(0, |last| last + TURN_SPACING).max(now());
    let add = sql!(
        "INSERT INTO grading_jobs (submission, version, device, is_background, turn)
         SELECT $1, version, '', 0, $3 FROM items WHERE id = $2
         UNION
         SELECT $1, new_version, '', 1, $3 FROM regrades JOIN items ON items.id = item
         WHERE item = $2 AND state = 'running' AND new_version <> version",
        submission,
        item,
        turn
    );
    add.run(db).await.map(drop)
}

/// Queues each submission to an item that has no score under this version.
pub async fn add_unscored(db: &mut Db, item: &str, version: &str) -> Result<()> {
    let add = sql!(
        "INSERT INTO grading_jobs (submission, version, device, is_background, turn)
         SELECT id, $2, '', 1, $3 FROM submissions
         WHERE item = $1 AND NOT EXISTS (SELECT 1 FROM scores WHERE submission = id AND version = $2)
         ON CONFLICT DO NOTHING",
        item,
        version,
        now()
    );
    add.run(db).await.map(drop)
}

/// Queues each right answer that the item's leaderboard has yet to time on its GPU.
pub async fn add_untimed(db: &mut Db, item: &str) -> Result<()> {
    let find = sql!("SELECT version, terms FROM items WHERE id = $1", item);
    let (version, Json(terms)): (String, Json<ItemTerms>) = find.one(db).await?;
    let Some(Metric::MeasuredTime { device }) = terms.leaderboard else { return Ok(()) };
    let add = sql!(
        "INSERT INTO grading_jobs (submission, version, device, is_background, turn)
         SELECT id, $2, $3, 1, $4 FROM submissions JOIN reports ON submission = id AND version = $2
         WHERE item = $1 AND measures IS NOT NULL
           AND NOT EXISTS (SELECT 1 FROM measured_times AS own
                           WHERE own.submission = id AND own.version = $2 AND device = $3)
         ON CONFLICT DO NOTHING",
        item,
        version,
        device,
        now()
    );
    add.run(db).await.map(drop)
}

/// The front of the queue: live work first, but none of `busy` people's, whose backlog might hide all others.
pub async fn front(db: &mut Db, count: u32, busy: &[&str]) -> Result<Vec<Job>> {
    let find = sql!(
        "SELECT submission, version, device, is_background, failures, person, item
         FROM grading_jobs JOIN submissions ON id = submission
         WHERE not_before <= $1 AND (is_background = 1 OR $3 NOT LIKE '%' || person || '%')
         ORDER BY is_background, turn LIMIT $2",
        now(),
        count,
        busy.join(" ")
    );
    find.all(db).await
}

/// From 1.
pub async fn position(db: &mut Db, submission: &str, version: &str) -> Result<u32> {
    let ahead = sql!(
        "SELECT COUNT(*) FROM grading_jobs AS own JOIN grading_jobs AS other
           ON (other.is_background, other.turn) < (own.is_background, own.turn)
         WHERE own.submission = $1 AND own.version = $2 AND own.device = ''",
        submission,
        version
    );
    Ok(ahead.one::<u32>(db).await? + 1)
}

/// The submissions whose first verdict is still to come.
pub async fn ungraded(db: &mut Db) -> Result<Vec<String>> {
    sql!("SELECT submission FROM grading_jobs WHERE is_background = 0").all(db).await
}

impl Job {
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.submission, &self.version, &self.device) == (&other.submission, &other.version, &other.device)
    }

    pub async fn postpone(&self, db: &mut Db, failures: u32, milliseconds: i64) -> Result<()> {
        let update = "UPDATE grading_jobs SET failures = $4, not_before = $5, leased_until = 0
                      WHERE submission = $1 AND version = $2 AND device = $3";
        sql!(update, self.submission, self.version, self.device, failures, now() + milliseconds)
            .run(db)
            .await
            .map(drop)
    }

    /// False where it has been done already, or is no longer wanted.
    async fn claim(&self, db: &mut Db) -> Result<bool> {
        let delete = "DELETE FROM grading_jobs WHERE submission = $1 AND version = $2 AND device = $3";
        Ok(sql!(delete, self.submission, self.version, self.device).run(db).await? == 1)
    }

    /// `db` is a transaction. False where nothing was stored.
    pub async fn finish(&self, db: &mut Db, judgement: &Judgement) -> Result<bool> {
        if !self.claim(db).await? {
            return Ok(false);
        }
        let Judgement { outcome, reports, graded_with, faults, measures } = judgement;
        let score =
            "INSERT INTO scores (submission, version, outcome, passes_visible_cases) VALUES ($1, $2, $3, $4)";
        let passes = reports.visible.as_ref().unwrap_or(&reports.whole).passed();
        sql!(score, self.submission, self.version, Json(outcome), passes).run(db).await?;
        let report = sql!(
            "INSERT INTO reports (submission, version, graded_with, faults, measures, visible, whole)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            self.submission,
            self.version,
            graded_with,
            Json(faults),
            measures.as_ref().map(Json),
            reports.visible.as_ref().map(Json),
            Json(&reports.whole)
        );
        report.run(db).await?;
        if matches!(outcome, Outcome::CompileError | Outcome::OurFault) {
            let free = "UPDATE submissions SET is_free = 1
                        WHERE id = $1 AND $2 = (SELECT version FROM items WHERE items.id = item)";
            sql!(free, self.submission, self.version).run(db).await?;
        }
        if measures.is_some() {
            add_untimed(db, &self.item).await?;
        }
        Ok(true)
    }

    /// `db` is a transaction. An answer with no time stays off the leaderboard.
    pub async fn finish_timing(&self, db: &mut Db, seconds: Option<f64>) -> Result<()> {
        if self.claim(db).await? {
            let add =
                "INSERT INTO measured_times (submission, version, device, seconds) VALUES ($1, $2, $3, $4)";
            sql!(add, self.submission, self.version, self.device, seconds).run(db).await?;
        }
        Ok(())
    }
}
