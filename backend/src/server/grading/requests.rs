//! A student's request that staff look at a released grade again.

use std::collections::HashSet;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{RegradeRequest, Remark};
use warpschool_classroom_rules::grade::Syllabus;

use super::book::{Book, Line};
use super::facts::{self, Place};
use super::{audit, required_prose};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::store::{Db, Sql, new_id, now, sql};

/// Of one student about one item.
const MAX_REQUESTS: usize = 5;

macro_rules! requests_where {
    ($condition:literal) => {
        concat!(
            "SELECT own.id, person, name, item, text, asked_at, answer
             FROM regrade_requests AS own JOIN people ON people.id = person WHERE ",
            $condition,
            " ORDER BY asked_at"
        )
    };
}

async fn read(db: &mut Db, syllabus: &Syllabus, find: Sql) -> Result<Vec<RegradeRequest>, Error> {
    let request = |(id, person, item, text, at, answer): (_, _, String, _, _, _)| {
        let title = Place::of(syllabus, &item)?.title(syllabus);
        Ok(RegradeRequest { id, person, item, title, text, asked: syllabus.clock.moment(at), answer })
    };
    find.all(db).await?.into_iter().map(request).collect()
}

pub async fn of_person(
    db: &mut Db,
    seat: &Seat,
    syllabus: &Syllabus,
    person: &str,
    item: &str,
) -> Result<Vec<RegradeRequest>, Error> {
    let find = sql!(requests_where!("course = $1 AND person = $2 AND item = $3"), seat.course, person, item);
    read(db, syllabus, find).await
}

async fn by_id(db: &mut Db, syllabus: &Syllabus, id: &str) -> Result<RegradeRequest, Error> {
    let found = read(db, syllabus, sql!(requests_where!("own.id = $1"), id)).await?.pop();
    found.ok_or_else(|| Error::not_found("You have no such request in this course."))
}

pub fn refusal(line: &Line, earlier: &[RegradeRequest]) -> Option<String> {
    if !line.assignment.is_released {
        Some("You can ask for a regrade once the grades are released.".into())
    } else if earlier.iter().any(|request| request.answer.is_none()) {
        Some("Your earlier request is still open.".into())
    } else {
        (earlier.len() >= MAX_REQUESTS)
            .then(|| format!("You can ask at most {MAX_REQUESTS} times about one exercise."))
    }
}

/// Asks staff to look at the caller's grade again
#[utoipa::path(post, path = "/api/courses/{course}/items/{item}/requests", request_body = Remark, responses((status = 200, body = RegradeRequest)))]
pub async fn request_regrade(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(Remark { text }): Body<Remark>,
) -> Reply<RegradeRequest> {
    let (text, item, person) = (required_prose("The request", &text)?, &path["item"], &seat.account.id);
    let book = Book::own(&mut app.store.db(), &seat).await?;
    let mut db = app.store.begin().await?;
    let earlier = of_person(&mut db, &seat, &book.syllabus, person, item).await?;
    if let Some(refusal) = refusal(&book.line(item)?, &earlier) {
        return Err(Error::conflict(&refusal));
    }
    let id = new_id();
    let add = "INSERT INTO regrade_requests (id, course, person, item, text, asked_at) VALUES ($1, $2, $3, $4, $5, $6)";
    sql!(add, id, seat.course, person, item, text, now()).run(&mut db).await?;
    let request = by_id(&mut db, &book.syllabus, &id).await?;
    db.commit().await?;
    Ok(Json(request))
}

/// The regrade requests of the students within reach: the open ones first, and the oldest of those
#[utoipa::path(get, path = "/api/courses/{course}/requests", responses((status = 200, body = Vec<RegradeRequest>)))]
pub async fn list_requests(State(app): State<Arc<App>>, seat: Seat) -> Reply<Vec<RegradeRequest>> {
    let db = &mut app.store.db();
    let syllabus = facts::syllabus(db, &seat.course).await?;
    let reach: HashSet<_> = seat.members(db).await?.into_iter().map(|member| member.account.id).collect();
    let mut requests = read(db, &syllabus, sql!(requests_where!("course = $1"), seat.course)).await?;
    requests.retain(|request| reach.contains(&request.person.id));
    requests.sort_by_key(|request| request.answer.is_some());
    Ok(Json(requests))
}

/// Answers a regrade request, and so closes it
#[utoipa::path(put, path = "/api/courses/{course}/requests/{request}/answer", request_body = Remark, responses((status = 200, body = RegradeRequest)))]
pub async fn answer_request(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(Remark { text }): Body<Remark>,
) -> Reply<RegradeRequest> {
    let (text, id) = (required_prose("The answer", &text)?, &path["request"]);
    let syllabus = facts::syllabus(&mut app.store.db(), &seat.course).await?;
    let mut db = app.store.begin().await?;
    let answer = "UPDATE regrade_requests SET answer = $2 WHERE id = $1 AND answer IS NULL";
    let is_first = sql!(answer, id, text).run(&mut db).await? == 1;
    let request = by_id(&mut db, &syllabus, id).await?;
    if let Some(other) = request.answer.as_ref().filter(|&answer| *answer != text) {
        return Err(Error::conflict(&format!("Someone has answered it already: {other}")));
    }
    if is_first {
        let (assignment, _) = Place::of(&syllabus, &request.item)?.within(&syllabus);
        let text = format!("Answered a regrade request about {}: {text}", request.title);
        audit::write(&mut db, &seat, Some(&assignment.id), Some(&request.person.id), &text).await?;
    }
    db.commit().await?;
    Ok(Json(request))
}
