//! Shows submissions, and what came of them.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::{Extension, Json};
use serde::Deserialize;
use warpschool_api::Verdict;
use warpschool_classroom_api::{
    GradeReplay, HiddenCases, Submission, SubmissionEntry, SubmissionState, SubmissionStatus,
};
use warpschool_classroom_rules::faults::hidden_cases;
use warpschool_classroom_rules::grade::{Assignment, Audience, Outcome, words};

use super::book::{Book, Line, audience};
use super::judging;
use super::submit::Stamp;
use super::{facts, jobs, marks};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Parameters, Query};
use crate::server::runner::Urgency;
use crate::server::runner::judgement::{OUR_FAULT, Reports};
use crate::server::visitors::Visitor;
use crate::store::{Db, Json as Stored, sql};

const MAX_WAIT_SECONDS: u64 = 25;

/// The newest first.
pub async fn entries(
    app: &App,
    book: &Book,
    line: &Line<'_>,
    person: &str,
) -> Result<Vec<SubmissionEntry>, Error> {
    let find = sql!(
        "SELECT id, number, submitted_at, language, sha256, COALESCE(passes_visible_cases, 0)
         FROM submissions LEFT JOIN scores ON submission = id AND version = $3
         WHERE item = $1 AND person = $2 ORDER BY number DESC",
        line.item.id,
        person,
        line.item.version
    );
    let entry = |(stamp, passes_visible): (Stamp, bool)| {
        let index = stamp.number as usize - 1;
        // One that came in since the book was opened waits for the next look.
        let attempt = book.record.attempts_at(&line.item.id).get(index)?;
        let is_told = book.audience.sees_hidden_verdicts(line.assignment);
        Some(SubmissionEntry {
            state: state(app, &stamp.id, attempt.outcome, (!is_told).then_some(passes_visible)),
            points: match attempt.outcome {
                Outcome::Scored(score) if book.audience.sees_points(line.assignment) => {
                    Some(score.points(line.item.terms.points))
                }
                _ => None,
            },
            counts: line.standing.counted == Some(index),
            costs_attempt: attempt.costs_attempt(),
            is_automatic: attempt.is_automatic,
            late: words::late_cost(line.standing.lateness[index]),
            receipt: stamp.receipt(&book.syllabus.clock),
        })
    };
    Ok(find.all(&mut app.store.db()).await?.into_iter().filter_map(entry).collect())
}

/// `passes_visible` is given where the reader may know no more than that.
pub fn state(app: &App, submission: &str, outcome: Outcome, passes_visible: Option<bool>) -> SubmissionState {
    match outcome {
        Outcome::Waiting if app.grader.is_running(submission) => SubmissionState::Running,
        Outcome::Waiting => SubmissionState::Queued,
        Outcome::CompileError => SubmissionState::CompileError,
        Outcome::OurFault => SubmissionState::OurFault,
        Outcome::Scored(score) => match passes_visible {
            Some(true) => SubmissionState::Graded,
            None if score.is_pass() => SubmissionState::Passed,
            _ => SubmissionState::Failed,
        },
    }
}

/// What is stored of a submission under its item's version, as far as one reader may know it.
struct Told {
    state: SubmissionState,
    summary: String,
    reports: Option<Reports>,
    hidden: Option<HiddenCases>,
}

/// A submission's owner, item and version, and of its assignment the parts that decide what shows.
async fn context(db: &mut Db, submission: &str) -> anyhow::Result<(String, String, String, Assignment)> {
    let find = sql!(
        "SELECT person, item, version, is_released, rules FROM submissions
         JOIN items ON items.id = item JOIN assignments ON assignments.id = assignment
         WHERE submissions.id = $1",
        submission
    );
    let (person, item, version, is_released, Stored(rules)) = find.one(db).await?;
    Ok((person, item, version, Assignment { is_released, rules, ..Assignment::default() }))
}

async fn tell(
    app: &App,
    audience: Audience,
    assignment: &Assignment,
    id: &str,
    version: &str,
) -> Result<Told, Error> {
    let find = "SELECT outcome, visible, whole FROM scores JOIN reports USING (submission, version)
                WHERE submission = $1 AND version = $2";
    let found = sql!(find, id, version).maybe::<(_, Option<Stored<_>>, _)>(&mut app.store.db()).await?;
    let Some((Stored(outcome), visible, Stored(whole))) = found else {
        let summary = "It is stored, and waits to be graded.".into();
        return Ok(Told {
            state: state(app, id, Outcome::Waiting, None),
            summary,
            reports: None,
            hidden: None,
        });
    };
    let reports = Reports { whole, visible: visible.map(|Stored(visible)| visible) };
    let (shown, is_told) = (reports.for_student(), audience.sees_hidden_verdicts(assignment));
    let is_scored = matches!(outcome, Outcome::Scored(_));
    let hidden = hidden_cases(&reports.whole, &shown).filter(|_| is_told && is_scored);
    let own = &shown.summary;
    let summary = match (outcome, &hidden) {
        _ if audience == Audience::Staff => reports.whole.summary.clone(),
        (Outcome::CompileError, _) => format!("{own} It cost no attempt."),
        (Outcome::OurFault, _) if shown.verdict != Verdict::NotJudged => format!("{own} {OUR_FAULT}"),
        (Outcome::Scored(_), _) if !is_told => {
            format!("{own} Any hidden cases show when grades are released.")
        }
        (_, Some(hidden)) => format!("{own} {}", hidden_sentence(hidden)),
        (Outcome::Scored(_), None) if reports.whole.cases.is_empty() => {
            format!("{own} A hidden case stopped the run.")
        }
        _ => own.clone(),
    };
    let state = state(app, id, outcome, (!is_told).then_some(shown.passed()));
    Ok(Told { state, summary, reports: Some(reports), hidden })
}

fn hidden_sentence(HiddenCases { passed, total, faults }: &HiddenCases) -> String {
    let kinds = if faults.is_empty() { String::new() } else { format!(" (`{}`)", faults.join("`, `")) };
    format!("Hidden cases: {passed} of {total} passed{kinds}.")
}

/// A submission, with as much of its report and comments as the caller may see
#[utoipa::path(get, path = "/api/courses/{course}/submissions/{submission}", responses((status = 200, body = Submission)))]
pub async fn submission(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<Submission> {
    let (db, id) = (&mut app.store.db(), &path["submission"]);
    let (person, item, ..) = context(db, id).await?;
    let book = Book::open(db, &seat, &person).await?;
    let line = book.line(&item)?;
    let entry = entries(&app, &book, &line, &person).await?.into_iter().find(|it| it.receipt.id == id);
    let Told { summary, reports, hidden, .. } =
        tell(&app, book.audience, line.assignment, id, &line.item.version).await?;
    let comments = match book.audience.sees_marks(line.assignment) {
        true => marks::comments(db, &book.syllabus.clock, id).await?,
        false => Vec::new(),
    };
    Ok(Json(Submission {
        entry: entry.ok_or_else(facts::no_such_item)?,
        person: facts::named(db, &person).await?,
        assignment: line.assignment.id.clone(),
        item,
        version: line.item.version.clone(),
        source: jobs::work(db, id).await?.source,
        summary,
        report: reports.map(|it| if book.audience == Audience::Staff { it.whole } else { it.for_student() }),
        hidden,
        comments,
    }))
}

#[derive(Deserialize)]
pub struct Patience {
    #[serde(default)]
    wait: u64,
}

/// How far a submission has come
#[utoipa::path(
    get,
    path = "/api/courses/{course}/submissions/{submission}/status",
    params(("wait" = Option<u64>, Query, description = "Seconds, at most 25, for which to wait for its verdict")),
    responses((status = 200, body = SubmissionStatus))
)]
pub async fn submission_status(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Query(Patience { wait }): Query<Patience>,
) -> Reply<SubmissionStatus> {
    let (db, id) = (&mut app.store.db(), &path["submission"]);
    let (.., version, assignment) = context(db, id).await?;
    let until = tokio::time::Instant::now() + Duration::from_secs(wait.min(MAX_WAIT_SECONDS));
    let mut news = app.grader.subscribe();
    loop {
        let Told { state, summary, .. } = tell(&app, audience(&seat), &assignment, id, &version).await?;
        if !state.is_waiting() || tokio::time::Instant::now() >= until || app.stopping.is_cancelled() {
            let position = match state {
                SubmissionState::Queued => Some(jobs::position(db, id, &version).await?),
                _ => None,
            };
            return Ok(Json(SubmissionStatus { state, position, summary }));
        }
        let its_turn = async { while news.recv().await.is_ok_and(|news| !news.may_concern(id)) {} };
        app.stopping.run_until_cancelled(tokio::time::timeout_at(until, its_turn)).await;
    }
}

/// Judges a submission again from its stored source, version and seed, and changes nothing
#[utoipa::path(post, path = "/api/courses/{course}/submissions/{submission}/replay", responses((status = 200, body = GradeReplay)))]
pub async fn replay_grade(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    path: Parameters,
) -> Reply<GradeReplay> {
    let (db, id) = (&mut app.store.db(), &path["submission"]);
    let (.., version, _) = context(db, id).await?;
    let find = "SELECT outcome, graded_with FROM scores JOIN reports USING (submission, version)
                WHERE submission = $1 AND version = $2";
    let found = sql!(find, id, version).maybe::<(Stored<Outcome>, String)>(db).await?;
    let (Stored(outcome), graded_with) = found.ok_or_else(|| Error::conflict("It is not graded yet."))?;
    app.rate_limits.spend(visitor)?;
    let again = judging::judge(&app, id, &version, Urgency::Background).await?;
    Ok(Json(GradeReplay { is_same: again.outcome == outcome, report: again.reports.whole, graded_with }))
}
