//! One person's assignments and work, as they or their staff see them.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{AssignmentView, Coursework, ExamAnswer, ItemEntry, ItemWork};
use warpschool_classroom_rules::grade::words;

use super::book::{Book, Line};
use super::facts::{self, Place};
use super::{requests, submissions, submit};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::Parameters;
use crate::store::{Db, Word, sql};

/// The caller's assignments and grades
#[utoipa::path(get, path = "/api/courses/{course}/assignments", responses((status = 200, body = Coursework)))]
pub async fn own_coursework(State(app): State<Arc<App>>, seat: Seat) -> Reply<Coursework> {
    Ok(Json(coursework(&Book::own(&mut app.store.db(), &seat).await?)))
}

/// One student's assignments and grades
#[utoipa::path(get, path = "/api/courses/{course}/members/{person}/coursework", responses((status = 200, body = Coursework)))]
pub async fn student_coursework(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
) -> Reply<Coursework> {
    Ok(Json(coursework(&Book::open(&mut app.store.db(), &seat, &path["person"]).await?)))
}

/// An assignment as it stands for the caller
#[utoipa::path(get, path = "/api/courses/{course}/assignments/{assignment}", responses((status = 200, body = AssignmentView)))]
pub async fn assignment(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<AssignmentView> {
    let book = Book::own(&mut app.store.db(), &seat).await?;
    Ok(Json(assignment_view(&book, book.find(&path["assignment"])?)))
}

/// The caller's work on an item, and what submitting now would cost
#[utoipa::path(get, path = "/api/courses/{course}/items/{item}", responses((status = 200, body = ItemWork)))]
pub async fn own_work(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<ItemWork> {
    Ok(Json(work(&app, &seat, &seat.account.id, &path["item"]).await?))
}

/// One student's work on an item, with its marks
#[utoipa::path(get, path = "/api/courses/{course}/items/{item}/students/{person}", responses((status = 200, body = ItemWork)))]
pub async fn student_work(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<ItemWork> {
    Ok(Json(work(&app, &seat, &path["person"], &path["item"]).await?))
}

fn coursework(book: &Book) -> Coursework {
    Coursework {
        assignments: book.listed().map(|place| assignment_view(book, place)).collect(),
        total: book.standing.total,
        late_days: book.syllabus.late_days,
        late_days_left: book.standing.late_days_left,
    }
}

pub fn assignment_view(book: &Book, place: usize) -> AssignmentView {
    let (assignment, standing) = (&book.syllabus.assignments[place], &book.standing.assignments[place]);
    let (window, clock, is_shown) = (&standing.window, &book.syllabus.clock, book.shows_items(place));
    let items = (0..assignment.items.len()).filter(|_| is_shown);
    AssignmentView {
        id: assignment.id.clone(),
        title: assignment.title.clone(),
        instructions: if is_shown { assignment.instructions.clone() } else { String::new() },
        phase: window.phase(book.now),
        opens: clock.moment(window.opens),
        due: clock.moment(window.due),
        closes: clock.moment(window.closes),
        is_extended: window.is_extended,
        exam_minutes: window.exam_minutes,
        started: window.started.map(|at| clock.moment(at)),
        rules: words::rules(assignment, window),
        is_released: assignment.is_released,
        grade: standing.grade,
        items: items.map(|item| item_entry(&book.line_at(Place { assignment: place, item }))).collect(),
        now: book.now,
    }
}

fn item_entry(Line { item, window, standing, .. }: &Line) -> ItemEntry {
    ItemEntry {
        id: item.id.clone(),
        version: item.version.clone(),
        title: item.exercise.title.clone(),
        languages: item.terms.languages.clone(),
        points: item.terms.points,
        rubric: item.terms.rubric.clone(),
        has_leaderboard: item.terms.leaderboard.is_some(),
        grade: standing.grade,
        attempts_used: standing.attempts_used,
        attempts_allowed: window.attempts,
    }
}

pub async fn work(app: &App, seat: &Seat, person: &str, item: &str) -> Result<ItemWork, Error> {
    let db = &mut app.store.db();
    let book = Book::open(db, seat, person).await?;
    let line = book.line(item)?;
    let marks = book.audience.sees_marks(line.assignment);
    let marks = marks.then(|| book.record.marks.get(item).cloned().unwrap_or_default());
    let requests = requests::of_person(db, seat, &book.syllabus, person, item).await?;
    let refusal = submit::refusal(&book, &line);
    Ok(ItemWork {
        person: facts::named(db, person).await?,
        assignment: assignment_view(&book, line.place.assignment),
        item: item_entry(&line),
        explanation: words::explanation(
            line.item,
            book.record.attempts_at(item),
            marks.as_ref(),
            line.standing,
        ),
        late_cost: submit::late_cost(&book, &line).filter(|_| refusal.is_none()),
        refusal,
        submissions: submissions::entries(app, &book, &line, person).await?,
        draft: draft(db, seat, person, item).await?,
        marks,
        may_request_regrade: person == seat.account.id && requests::refusal(&line, &requests).is_none(),
        requests,
    })
}

async fn draft(db: &mut Db, seat: &Seat, person: &str, item: &str) -> anyhow::Result<Option<ExamAnswer>> {
    let find = "SELECT language, source FROM exam_drafts WHERE course = $1 AND person = $2 AND item = $3";
    let found = sql!(find, seat.course, person, item).maybe(db).await?;
    Ok(found.map(|(Word(language), source)| ExamAnswer { language, source }))
}
