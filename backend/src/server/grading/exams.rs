//! Timed exams: starting, saving what is typed, and submitting that when the time is up.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{AssignmentView, ExamAnswer, Phase};
use warpschool_classroom_rules::grade::{Audience, Outcome};

use super::book::Book;
use super::facts::{self, Place};
use super::submit::{self, Entry};
use super::views;
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::store::{Db, Word, new_id, now, sql};

/// How many milliseconds a draft waits before it looks again for an attempt that is given back.
const PATIENCE: i64 = 5000;

/// Starts the caller's clock in a timed exam, unless it runs already
#[utoipa::path(post, path = "/api/courses/{course}/assignments/{assignment}/start", responses((status = 200, body = AssignmentView)))]
pub async fn start_exam(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<AssignmentView> {
    let (db, id) = (&mut app.store.db(), &path["assignment"]);
    let book = Book::own(db, &seat).await?;
    let window = book.standing.assignments[book.find(id)?].window;
    if window.exam_minutes.is_none() {
        return Err(Error::bad_request("This assignment is no timed exam."));
    }
    if window.started.is_none() && window.phase(book.now) != Phase::Ready {
        let [opens, due] = [window.opens, window.due].map(|at| book.syllabus.clock.moment(at).text);
        return Err(Error::conflict(&format!(
            "Once published, this exam can be started from {opens} to {due}."
        )));
    }
    let start = "INSERT INTO exam_starts (course, person, assignment, started_at) VALUES ($1, $2, $3, $4)
                 ON CONFLICT DO NOTHING";
    // A whole second, like every other end of a time.
    sql!(start, seat.course, seat.account.id, id, book.now / 1000 * 1000).run(db).await?;
    let book = Book::own(db, &seat).await?;
    Ok(Json(views::assignment_view(&book, book.find(id)?)))
}

/// Saves an exam's answer as it stands. The server submits it when the time is up
#[utoipa::path(put, path = "/api/courses/{course}/items/{item}/draft", request_body = ExamAnswer, responses((status = 200)))]
pub async fn save_exam_draft(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(ExamAnswer { language, source }): Body<ExamAnswer>,
) -> Reply<()> {
    submit::check_source(&source)?;
    let db = &mut app.store.db();
    let book = Book::own(db, &seat).await?;
    let line = book.line(&path["item"])?;
    if line.window.exam_minutes.is_none() {
        return Err(Error::bad_request("This assignment is no timed exam."));
    }
    submit::check_language(&line, language)?;
    if let Some(refusal) = submit::why_closed(&book, &line) {
        return Err(Error::conflict(&refusal));
    }
    let save = sql!(
        "INSERT INTO exam_drafts (course, person, item, send_at, saved_at, language, source)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (course, person, item) DO UPDATE SET send_at = $4, saved_at = $5, language = $6, source = $7
         WHERE exam_drafts.saved_at <= $5",
        seat.course,
        seat.account.id,
        line.item.id,
        line.window.closes,
        book.now,
        Word(language),
        source
    );
    save.run(db).await.map_err(|cause| submit::not_stored(cause.into()))?;
    Ok(Json(()))
}

/// For when an exam may now end sooner than its drafts were told.
pub async fn look_again(db: &mut Db, assignment: &str) -> anyhow::Result<()> {
    let update = "UPDATE exam_drafts SET send_at = 0
                  WHERE send_at > 0 AND item IN (SELECT id FROM items WHERE assignment = $1)";
    sql!(update, assignment).run(db).await.map(drop)
}

/// Submits each draft whose time is up. It finds them in the database, so a restart misses none.
pub async fn send_drafts(app: &App) -> Result<(), Error> {
    let due = sql!("SELECT course, person, item FROM exam_drafts WHERE send_at < $1", now() - 1000);
    for (course, person, item) in due.all::<(String, String, String)>(&mut app.store.db()).await? {
        send_draft(app, &course, &person, &item).await?;
    }
    Ok(())
}

async fn send_draft(app: &App, course: &str, person: &str, item: &str) -> Result<(), Error> {
    let syllabus = facts::syllabus(&mut app.store.db(), course).await?;
    let mut db = app.store.begin().await?;
    let book = Book::new(syllabus, facts::record(&mut db, course, person).await?, now(), Audience::Staff);
    let line = book.line_at(Place::of(&book.syllabus, item)?);
    let is_full = submit::why_full(&line).is_some();
    let later = if line.window.is_past_due(book.now) {
        // A submission that is being graded gives its attempt back if it does not compile.
        let is_waiting = book.record.attempts_at(item).iter().any(|it| it.outcome == Outcome::Waiting);
        (is_full && is_waiting).then_some(book.now + PATIENCE)
    } else {
        // An extension has come since the draft was saved.
        Some(line.window.closes)
    };
    let take = "UPDATE exam_drafts SET send_at = $4
                WHERE course = $1 AND person = $2 AND item = $3 AND send_at IS NOT NULL
                RETURNING saved_at, language, source";
    let draft = sql!(take, course, person, item, later).maybe::<(i64, _, String)>(&mut db).await?;
    if let Some((at, Word(language), source)) = draft.filter(|_| later.is_none()) {
        // An earlier one may not count, where the last does.
        let same = "SELECT id FROM submissions WHERE item = $1 AND person = $2 AND number = $3 AND language = $4 AND sha256 = $5";
        let last = line.standing.lateness.len() as u32;
        let same = sql!(same, item, person, last, Word(language), submit::sha256(&source));
        if !is_full && same.maybe::<String>(&mut db).await?.is_none() {
            let entry =
                Entry { course, person, key: &new_id(), language, source: &source, at, is_automatic: true };
            submit::store(app, &mut db, &line, entry).await?;
        }
    }
    db.commit().await?;
    app.grader.wake();
    Ok(())
}
