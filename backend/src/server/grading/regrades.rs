//! Grades an item's submissions against another version. Each version's scores are kept side by side, and the
//! item names those that count: so applying and undoing change one column, and touch no mark.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{Grade, NewRegrade, Regrade, RegradeRow, RegradeState, Retried, Switch};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{Outcome, words};

use super::book::{Class, name_of};
use super::facts::{self, Place};
use super::{audit, jobs};
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::{App, library};
use crate::store::{Db, Json as Stored, Word, new_id, now, sql};

/// Without its rows.
async fn find(db: &mut Db, seat: &Seat, id: &str) -> Result<Regrade, Error> {
    let find = sql!("SELECT item, old_version, new_version, state, asked_at FROM regrades WHERE id = $1", id);
    let found = find.maybe::<(String, _, String, _, _)>(db).await?;
    let (item, old_version, new_version, Word(state), at) =
        found.ok_or_else(|| Error::not_found("You have no such regrade in this course."))?;
    let count = sql!(
        "SELECT COUNT(outcome), COUNT(*), COUNT(CASE WHEN outcome = $3 THEN 1 END)
         FROM submissions LEFT JOIN scores ON submission = id AND version = $2 WHERE item = $1",
        item,
        new_version,
        Stored(Outcome::OurFault)
    );
    let (done, total, our_faults): (u32, u32, u32) = count.one(db).await?;
    let state = if state == RegradeState::Running && done == total { RegradeState::Ready } else { state };
    let asked = Clock::new(&seat.time_zone).map_err(anyhow::Error::from)?.moment(at);
    Ok(Regrade {
        id: id.into(),
        item,
        old_version,
        new_version,
        state,
        asked,
        done,
        total,
        our_faults,
        rows: Vec::new(),
    })
}

async fn with_rows(app: &App, seat: &Seat, id: &str) -> Reply<Regrade> {
    let db = &mut app.store.db();
    let (regrade, mut class) = (find(db, seat, id).await?, Class::open(db, seat).await?);
    class.students.retain(|(_, record)| !record.attempts_at(&regrade.item).is_empty());
    let old = grades_under(db, &mut class, &regrade.item, &regrade.old_version).await?;
    let new = grades_under(db, &mut class, &regrade.item, &regrade.new_version).await?;
    let rows = class.students.iter().zip(old).zip(new);
    let mut rows: Vec<_> =
        rows.map(|(((member, _), old), new)| RegradeRow { person: name_of(member), old, new }).collect();
    rows.sort_by_key(|row| row.old == row.new);
    Ok(Json(Regrade { rows, ..regrade }))
}

/// What the grade function makes of each student if this version's scores count.
async fn grades_under(
    db: &mut Db,
    class: &mut Class,
    item: &str,
    version: &str,
) -> Result<Vec<Grade>, Error> {
    let find = "SELECT person, number, outcome FROM submissions JOIN scores ON submission = id
                WHERE item = $1 AND version = $2";
    let rows = sql!(find, item, version).all::<(String, u32, Stored<Outcome>)>(db).await?;
    let outcomes: HashMap<_, _> =
        rows.iter().map(|(person, number, Stored(it))| ((&**person, *number), *it)).collect();
    for (member, record) in &mut class.students {
        for (number, attempt) in (1..).zip(record.attempts.get_mut(item).into_iter().flatten()) {
            attempt.outcome = outcomes.get(&(&*member.account.id, number)).copied().unwrap_or_default();
        }
    }
    let place = Place::of(&class.syllabus, item)?;
    Ok(class.students.iter().map(|(_, record)| class.standing_at(record, place).grade).collect())
}

/// An item's regrades, the newest first
#[utoipa::path(get, path = "/api/courses/{course}/items/{item}/regrades", responses((status = 200, body = Vec<Regrade>)))]
pub async fn list_regrades(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<Vec<Regrade>> {
    let (db, mut regrades) = (&mut app.store.db(), Vec::new());
    let ids = sql!("SELECT id FROM regrades WHERE item = $1 ORDER BY asked_at DESC", &path["item"]);
    for id in ids.all::<String>(db).await? {
        regrades.push(find(db, &seat, &id).await?);
    }
    Ok(Json(regrades))
}

/// A regrade's progress, and each student's old grade beside the new
#[utoipa::path(get, path = "/api/courses/{course}/regrades/{regrade}", responses((status = 200, body = Regrade)))]
pub async fn regrade(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<Regrade> {
    with_rows(&app, &seat, &path["regrade"]).await
}

/// Starts grading every submission against another version. No grade changes yet, and asking twice is harmless
#[utoipa::path(post, path = "/api/courses/{course}/items/{item}/regrades", request_body = NewRegrade, responses((status = 200, body = Regrade)))]
pub async fn start_regrade(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(NewRegrade { exercise }): Body<NewRegrade>,
) -> Reply<Regrade> {
    let new = library::freeze(&app, &seat.course, &exercise).await?;
    let mut db = app.store.begin().await?;
    let syllabus = facts::syllabus(&mut db, &seat.course).await?;
    let (_, item) = Place::of(&syllabus, &path["item"])?.within(&syllabus);
    if new.entry.id != item.exercise.id {
        return Err(Error::bad_request("A regrade takes another version of the same exercise."));
    }
    if let Some(lost) = item.terms.languages.iter().find(|it| !new.entry.languages.contains(it)) {
        return Err(Error::conflict(&format!(
            "That version cannot be answered in {lost}, which this assignment takes."
        )));
    }
    let id: String = if new.key == item.version {
        let done = "SELECT id FROM regrades WHERE item = $1 AND new_version = $2 AND state = 'applied'";
        let done = sql!(done, item.id, new.key).maybe(&mut db).await?;
        done.ok_or_else(|| Error::conflict("That version grades it already. Publish a mended one first."))?
    } else {
        queue_again(&mut db, &item.id, &new.key, None).await?;
        let add = "INSERT INTO regrades (id, item, old_version, new_version, state, asked_at)
                   VALUES ($1, $2, $3, $4, 'running', $5)
                   ON CONFLICT (item, old_version, new_version) DO UPDATE SET state = 'running' RETURNING id";
        sql!(add, new_id(), item.id, item.version, new.key, now()).one(&mut db).await?
    };
    db.commit().await?;
    app.grader.wake();
    with_rows(&app, &seat, &id).await
}

/// Applies a regrade that is ready, or undoes it
#[utoipa::path(put, path = "/api/courses/{course}/regrades/{regrade}/applied", request_body = Switch, responses((status = 200, body = Regrade)))]
pub async fn apply_regrade(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(Switch { on }): Body<Switch>,
) -> Reply<Regrade> {
    let mut db = app.store.begin().await?;
    let Regrade { id, item, old_version, new_version, state, done, total, .. } =
        find(&mut db, &seat, &path["regrade"]).await?;
    if on && state != RegradeState::Applied && done < total {
        sql!("UPDATE regrades SET state = 'running' WHERE id = $1", id).run(&mut db).await?;
        jobs::add_unscored(&mut db, &item, &new_version).await?;
        db.commit().await?;
        return Err(Error::conflict(&format!(
            "{done} of {total} submissions are regraded so far. Apply it when all are."
        )));
    }
    if on != (state == RegradeState::Applied) {
        let (from, to, state, verb) = match on {
            true => (old_version, new_version, RegradeState::Applied, "Applied"),
            false => (new_version, old_version, RegradeState::Undone, "Undid"),
        };
        if sql!("UPDATE items SET version = $3 WHERE id = $1 AND version = $2", item, from, to)
            .run(&mut db)
            .await?
            == 0
        {
            return Err(Error::conflict(
                "Another regrade has been applied or undone since. Reverse that one first.",
            ));
        }
        sql!("UPDATE regrades SET state = $2 WHERE id = $1", id, Word(state)).run(&mut db).await?;
        jobs::add_unscored(&mut db, &item, &to).await?;
        jobs::add_untimed(&mut db, &item).await?;
        let syllabus = facts::syllabus(&mut db, &seat.course).await?;
        let place = Place::of(&syllabus, &item)?;
        let assignment = &place.within(&syllabus).0.id;
        sql!("UPDATE assignments SET revision = revision + 1 WHERE id = $1", assignment).run(&mut db).await?;
        let text = format!("{verb} a regrade of {}: from {from} to {to}.", place.title(&syllabus));
        audit::write(&mut db, &seat, Some(assignment), None, &text).await?;
    }
    db.commit().await?;
    app.grader.wake();
    with_rows(&app, &seat, &id).await
}

/// Discards a regrade that is not applied
#[utoipa::path(delete, path = "/api/courses/{course}/regrades/{regrade}", responses((status = 200)))]
pub async fn discard_regrade(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<()> {
    let mut db = app.store.begin().await?;
    let Regrade { id, item, new_version, state, .. } = find(&mut db, &seat, &path["regrade"]).await?;
    if state == RegradeState::Applied {
        return Err(Error::conflict("This regrade is applied. Undo it first."));
    }
    sql!("DELETE FROM regrades WHERE id = $1", id).run(&mut db).await?;
    let unwanted = "DELETE FROM grading_jobs
                    WHERE version = $2 AND submission IN (SELECT id FROM submissions WHERE item = $1)
                      AND $2 NOT IN (SELECT version FROM items WHERE id = $1
                                     UNION SELECT new_version FROM regrades WHERE item = $1)";
    sql!(unwanted, item, new_version).run(&mut db).await?;
    Ok(Json(db.commit().await?))
}

/// Grades again each submission to an item, within reach, that met a fault of ours
#[utoipa::path(post, path = "/api/courses/{course}/items/{item}/retries", responses((status = 200, body = Retried)))]
pub async fn retry_faults(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<Retried> {
    let syllabus = facts::syllabus(&mut app.store.db(), &seat.course).await?;
    let reach: Vec<_> =
        seat.members(&mut app.store.db()).await?.into_iter().map(|it| it.account.id).collect();
    let place = Place::of(&syllabus, &path["item"])?;
    let ((assignment, item), mut db) = (place.within(&syllabus), app.store.begin().await?);
    let count = queue_again(&mut db, &item.id, &item.version, Some(&reach)).await?;
    if count > 0 {
        let text = format!(
            "Had {} to {} graded again.",
            words::counted(count, "submission"),
            place.title(&syllabus)
        );
        audit::write(&mut db, &seat, Some(&assignment.id), None, &text).await?;
    }
    db.commit().await?;
    app.grader.wake();
    Ok(Json(Retried { submissions: count.into() }))
}

/// Forgets our faults under a version, queues all that has no score, and gives the number of the faults.
async fn queue_again(
    db: &mut Db,
    item: &str,
    version: &str,
    people: Option<&[String]>,
) -> anyhow::Result<u32> {
    let find = "SELECT id, person FROM submissions JOIN scores ON submission = id
                WHERE item = $1 AND version = $2 AND outcome = $3";
    let mut faults: Vec<(String, String)> =
        sql!(find, item, version, Stored(Outcome::OurFault)).all(db).await?;
    faults.retain(|(_, person)| people.is_none_or(|people| people.contains(person)));
    for (submission, _) in &faults {
        sql!("DELETE FROM scores WHERE submission = $1 AND version = $2", submission, version)
            .run(db)
            .await?;
    }
    jobs::add_unscored(db, item, version).await?;
    Ok(faults.len() as u32)
}
