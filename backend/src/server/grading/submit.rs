//! Takes a submission. One transaction checks the limits, stores it and queues it, and the receipt follows the
//! commit: so what is acknowledged is on the disk, once.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use sha2::{Digest, Sha256};
use warpschool_api::{ErrorCode, Language};
use warpschool_classroom_api::{LateCost, NewSubmission, Phase, Receipt};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{Attempt, grade, words};

use super::book::{Book, Line, audience};
use super::{facts, jobs};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::jobs::check_size;
use crate::store::{Cursor, Db, Read, Word, new_id, now, sql};

/// Of one person to one item, whatever the attempt limit: those that do not compile take room too.
const MAX_SUBMISSIONS: usize = 200;
const MAX_KEY_BYTES: usize = 100;

/// The columns `id, number, submitted_at, language, sha256` of a submission.
pub struct Stamp {
    pub id: String,
    pub number: u32,
    at: i64,
    language: Language,
    sha256: String,
}

impl Read for Stamp {
    fn read(row: &mut Cursor) -> anyhow::Result<Self> {
        let (id, number, at, Word(language), sha256) = row.read()?;
        Ok(Self { id, number, at, language, sha256 })
    }
}

impl Stamp {
    pub fn receipt(self, clock: &Clock) -> Receipt {
        let Self { id, number, at, language, sha256 } = self;
        Receipt { id, number, submitted: clock.moment(at), language, sha256 }
    }
}

/// Submits an answer for a grade
#[utoipa::path(post, path = "/api/courses/{course}/items/{item}/submissions", request_body = NewSubmission, responses((status = 200, body = Receipt)))]
pub async fn submit(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(new): Body<NewSubmission>,
) -> Reply<Receipt> {
    // Before any wait for the database, so that a busy server makes nobody late.
    let at = now();
    if new.key.is_empty() || new.key.len() > MAX_KEY_BYTES || new.key.contains('\0') {
        return Err(Error::bad_request(&format!("The key must be text of 1 to {MAX_KEY_BYTES} bytes.")));
    }
    check_source(&new.source)?;
    // In a task of its own, so that a client who hangs up leaves it whole.
    let item = path["item"].to_owned();
    let taken = tokio::spawn(async move { take(&app, &seat, &item, &new, at).await });
    taken.await.map_err(anyhow::Error::from)?.map(Json).map_err(not_stored)
}

pub fn check_source(source: &str) -> Result<(), Error> {
    check_size(source)?;
    if source.contains('\0') {
        return Err(Error::bad_request("The source holds a NUL character. Save it as UTF-8 text."));
    }
    Ok(())
}

/// Says what a failure of the database means for the student.
pub fn not_stored(error: Error) -> Error {
    let message = "The server could not store your code, perhaps because its disk is full. It is not \
                   submitted, and cost no attempt. Keep a copy, try again, and tell your instructor.";
    if error.0.code == ErrorCode::Internal { Error::new(ErrorCode::Unavailable, message) } else { error }
}

async fn take(app: &App, seat: &Seat, item: &str, new: &NewSubmission, at: i64) -> Result<Receipt, Error> {
    let (course, person) = (&seat.course, &seat.account.id);
    let syllabus = facts::syllabus(&mut app.store.db(), course).await?;
    let mut db = app.store.begin().await?;
    let earlier = sql!(
        "SELECT id, number, submitted_at, language, sha256 FROM submissions
         WHERE item = $1 AND person = $2 AND request_key = $3",
        item,
        person,
        new.key
    );
    if let Some(earlier) = earlier.maybe::<Stamp>(&mut db).await? {
        if earlier.language != new.language || earlier.sha256 != sha256(&new.source) {
            return Err(Error::conflict("This key was used for other code. Submit again, with a new key."));
        }
        return Ok(earlier.receipt(&syllabus.clock));
    }
    let book = Book::new(syllabus, facts::record(&mut db, course, person).await?, at, audience(seat));
    let line = book.line(item)?;
    check_language(&line, new.language)?;
    if let Some(refusal) = refusal(&book, &line) {
        return Err(Error::conflict(&refusal));
    }
    if let Some(accepted) = new.accepts_days_late
        && let Some(cost) = late_cost(&book, &line).filter(|cost| cost.days_late > accepted)
    {
        return Err(Error::conflict(&format!(
            "Not submitted, since it is now {} Submit again to accept that.",
            cost.text
        )));
    }
    let entry = Entry {
        course,
        person,
        key: &new.key,
        language: new.language,
        source: &new.source,
        at,
        is_automatic: false,
    };
    let stamp = store(app, &mut db, &line, entry).await?;
    let replaced = "UPDATE exam_drafts SET send_at = NULL
                    WHERE course = $1 AND person = $2 AND item = $3 AND language = $4 AND saved_at <= $5";
    if line.window.started.is_some() {
        sql!(replaced, course, person, item, Word(new.language), at).run(&mut db).await?;
    }
    db.commit().await?;
    app.grader.wake();
    Ok(stamp.receipt(&book.syllabus.clock))
}

pub fn check_language(line: &Line, language: Language) -> Result<(), Error> {
    let allowed = &line.item.terms.languages;
    if allowed.contains(&language) {
        return Ok(());
    }
    let names: Vec<_> = allowed.iter().map(Language::to_string).collect();
    Err(Error::bad_request(&format!("This assignment takes {}, not {language}.", names.join(" or "))))
}

pub fn why_closed(book: &Book, line: &Line) -> Option<String> {
    let time = |at| book.syllabus.clock.moment(at).text;
    match line.window.phase(book.now) {
        Phase::Open | Phase::Late => None,
        Phase::Unpublished => Some("This assignment is not published.".into()),
        Phase::Upcoming => Some(format!("This assignment opens on {}.", time(line.window.opens))),
        Phase::Ready => Some("Start the exam first.".into()),
        Phase::Closed => Some(format!("This assignment closed on {}.", time(line.window.closes))),
    }
}

pub fn why_full(line: &Line) -> Option<String> {
    match line.window.attempts {
        Some(allowed) if line.standing.attempts_used >= allowed => Some(format!(
            "You have used your {}. One that is still being graded counts, unless it fails to compile.",
            words::counted(allowed, "attempt")
        )),
        _ if line.standing.lateness.len() >= MAX_SUBMISSIONS => {
            Some(format!("An exercise takes at most {MAX_SUBMISSIONS} submissions from one student."))
        }
        _ => None,
    }
}

pub fn refusal(book: &Book, line: &Line) -> Option<String> {
    why_closed(book, line).or_else(|| why_full(line))
}

/// Asks the grade function, so that what is shown is what is charged.
pub fn late_cost(book: &Book, line: &Line) -> Option<LateCost> {
    if !line.window.is_past_due(book.now) {
        return None;
    }
    let mut record = book.record.clone();
    record
        .attempts
        .entry(line.item.id.clone())
        .or_default()
        .push(Attempt { at: book.now, ..Attempt::default() });
    let standing = grade(&book.syllabus, &record, book.now, book.audience);
    words::late_cost(*standing.assignments[line.place.assignment].items[line.place.item].lateness.last()?)
}

pub struct Entry<'a> {
    pub course: &'a str,
    pub person: &'a str,
    pub key: &'a str,
    pub language: Language,
    pub source: &'a str,
    pub at: i64,
    pub is_automatic: bool,
}

pub fn sha256(source: &str) -> String {
    hex::encode(Sha256::digest(source))
}

/// `line` must have been read in this transaction.
pub async fn store(app: &App, db: &mut Db, line: &Line<'_>, entry: Entry<'_>) -> anyhow::Result<Stamp> {
    let Entry { course, person, key, language, source, at, is_automatic } = entry;
    let number = line.standing.lateness.len() as u32 + 1;
    let stamp = Stamp { id: new_id(), number, at, language, sha256: sha256(source) };
    let insert = sql!(
        "INSERT INTO submissions (id, course, person, item, number, request_key, submitted_at, language, sha256,
                                  seed, is_automatic, is_free)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $11)",
        stamp.id,
        course,
        person,
        line.item.id,
        number,
        key,
        at,
        Word(language),
        stamp.sha256,
        seed(&app.secret, &line.item.id, line.window.exam_minutes.map(|_| person)),
        is_automatic
    );
    insert.run(db).await?;
    sql!("INSERT INTO submission_sources (submission, source) VALUES ($1, $2)", stamp.id, source)
        .run(db)
        .await?;
    jobs::add_live(db, course, person, &line.item.id, &stamp.id).await?;
    Ok(stamp)
}

/// The class shares an item's hidden inputs, so that equal code earns equal points. An exam's are each student's own.
fn seed(secret: &[u8], item: &str, examinee: Option<&str>) -> i64 {
    let hash = Sha256::digest(
        [secret, b"hidden cases", item.as_bytes(), examinee.unwrap_or_default().as_bytes()].concat(),
    );
    i64::from_le_bytes(std::array::from_fn(|index| hash[index]))
}
