//! Rubrics, overrides, excusals and line comments.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{
    GradeState, ItemWork, LineComment, MarkingList, MarkingRow, Marks, Named, NewLineComment,
    SubmissionState, hundredths,
};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{Assignment, Item, Outcome};
use warpschool_sandbox::clean_source;

use super::book::{Class, name_of};
use super::facts::{self, Place};
use super::settings::MAX_POINTS;
use super::{audit, jobs, prose, required_prose, submissions, views, within};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::store::{Db, Json as Stored, new_id, now, sql};

const MAX_COMMENTS: usize = 200;

/// The students within reach, and how each stands on an item
#[utoipa::path(get, path = "/api/courses/{course}/items/{item}/students", responses((status = 200, body = MarkingList)))]
pub async fn marking_list(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<MarkingList> {
    Ok(Json(list(&app, &seat, &path["item"]).await?))
}

pub async fn list(app: &App, seat: &Seat, item: &str) -> Result<MarkingList, Error> {
    let db = &mut app.store.db();
    let class = Class::open(db, seat).await?;
    let place = Place::of(&class.syllabus, item)?;
    let ids = sql!("SELECT person, number, id FROM submissions WHERE item = $1", item);
    let ids = ids.all::<(String, u32, String)>(db).await?.into_iter();
    let mut ids: HashMap<_, _> =
        ids.map(|(person, number, id)| ((person, number as usize - 1), id)).collect();
    let asking = sql!(
        "SELECT person FROM regrade_requests WHERE course = $1 AND item = $2 AND answer IS NULL",
        seat.course,
        item
    );
    let asking: HashSet<String> = asking.all(db).await?.into_iter().collect();
    let rows = class.students.iter().map(|(member, record)| {
        let (standing, attempts) = (class.standing_at(record, place), record.attempts_at(item));
        let shown = standing.counted.or(attempts.len().checked_sub(1));
        let shown =
            shown.and_then(|index| Some((ids.remove(&(member.account.id.clone(), index))?, attempts[index])));
        let state = shown.as_ref().map(|(id, attempt)| submissions::state(app, id, attempt.outcome, None));
        // Only staff can end this wait, so it shows even where another submission counts meanwhile.
        let needs_staff = standing.grade.state == GradeState::Pending
            && attempts.iter().any(|it| it.outcome == Outcome::OurFault);
        MarkingRow {
            person: name_of(member),
            grade: standing.grade,
            submissions: attempts.len() as u32,
            state: if needs_staff { Some(SubmissionState::OurFault) } else { state },
            submission: shown.map(|(id, _)| id),
            has_open_request: asking.contains(&member.account.id),
        }
    });
    let (assignment, item) = place.within(&class.syllabus);
    Ok(MarkingList {
        assignment: Named { id: assignment.id.clone(), name: assignment.title.clone() },
        title: item.exercise.title.clone(),
        version: item.version.clone(),
        rows: rows.collect(),
    })
}

/// Sets a student's marks on an item, unless another marker has changed them meanwhile
#[utoipa::path(put, path = "/api/courses/{course}/items/{item}/students/{person}/marks", request_body = Marks, responses((status = 200, body = ItemWork)))]
pub async fn set_marks(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(marks): Body<Marks>,
) -> Reply<ItemWork> {
    let (syllabus, person) = (facts::syllabus(&mut app.store.db(), &seat.course).await?, &path["person"]);
    let place = Place::of(&syllabus, &path["item"])?;
    let (assignment, item) = place.within(&syllabus);
    let (edited, new) = (marks.revision, checked(item, marks)?);
    let mut db = app.store.begin().await?;
    let find = sql!(
        "SELECT marks, COALESCE(name, $4) FROM marks LEFT JOIN people ON id = marker
         WHERE course = $1 AND person = $2 AND item = $3",
        seat.course,
        person,
        item.id,
        audit::ERASED
    );
    let found = find.maybe::<(Stored<Marks>, String)>(&mut db).await?;
    let (old, marker) = found.map(|(Stored(marks), marker)| (marks, marker)).unwrap_or_default();
    // Sending the same marks twice, as after a lost reply, is no conflict.
    if new != (Marks { revision: 0, ..old.clone() }) {
        let new = Marks { revision: old.revision + 1, ..new };
        let save = sql!(
            "INSERT INTO marks (course, person, item, revision, marker, marks) VALUES ($1, $2, $3, $4, $5, $6)
             ON CONFLICT (course, person, item) DO UPDATE SET revision = $4, marker = $5, marks = $6
             WHERE marks.revision = $7",
            seat.course,
            person,
            item.id,
            new.revision,
            seat.account.id,
            Stored(&new),
            edited
        );
        if save.run(&mut db).await? == 0 {
            return Err(Error::conflict(&format!(
                "{marker} has changed these marks since you opened them, so yours are not saved. Theirs are: {}.",
                describe(item, &old)
            )));
        }
        let text = format!(
            "Marked {}. Before: {}. Now: {}.",
            place.title(&syllabus),
            describe(item, &old),
            describe(item, &new)
        );
        audit::write(&mut db, &seat, Some(&assignment.id), Some(person), &text).await?;
    }
    db.commit().await?;
    Ok(Json(views::work(&app, &seat, person, &item.id).await?))
}

/// Who is excused from every one of its items.
pub async fn wholly_excused(db: &mut Db, assignment: &Assignment) -> anyhow::Result<Vec<String>> {
    let find = "SELECT person, marks FROM marks JOIN items ON items.id = item WHERE assignment = $1";
    let all: Vec<(String, Stored<Marks>)> = sql!(find, assignment.id).all(db).await?;
    let mut counts = HashMap::<String, usize>::new();
    for (person, Stored(marks)) in all {
        *counts.entry(person).or_default() += usize::from(marks.is_excused);
    }
    counts.retain(|_, count| *count == assignment.items.len());
    Ok(counts.into_keys().collect())
}

/// Or an item that is added would stand for the whole of an assignment from which they are excused.
pub async fn excuse_from_new_items(
    db: &mut Db,
    seat: &Seat,
    assignment: &Assignment,
    person: &str,
) -> anyhow::Result<()> {
    let excuse = Marks { revision: 1, is_excused: true, ..Marks::default() };
    let add =
        "INSERT INTO marks (course, person, item, revision, marker, marks) VALUES ($1, $2, $3, 1, $4, $5)
         ON CONFLICT DO NOTHING";
    for item in &assignment.items {
        if sql!(add, seat.course, person, item.id, seat.account.id, Stored(&excuse)).run(db).await? == 1 {
            let text = format!(
                "Excused from {}: {}, as from the rest of it.",
                assignment.title, item.exercise.title
            );
            audit::write(db, seat, Some(&assignment.id), Some(person), &text).await?;
        }
    }
    Ok(())
}

/// With no revision. A mark for a line that has left the rubric is dropped.
fn checked(item: &Item, marks: Marks) -> Result<Marks, Error> {
    let mut checked = Marks {
        comment: prose("The comment", &marks.comment)?,
        is_excused: marks.is_excused,
        ..Marks::default()
    };
    for criterion in &item.terms.rubric {
        if let Some(&given) = marks.rubric.get(&criterion.id) {
            let given =
                within(&format!("The points for \"{}\"", criterion.title), given, 0.0, criterion.points)?;
            checked.rubric.insert(criterion.id.clone(), hundredths(given));
        }
    }
    checked.reason = prose("The reason", &marks.reason)?;
    if let Some(points) = marks.override_points {
        checked.override_points = Some(hundredths(within("An override's points", points, 0.0, MAX_POINTS)?));
        required_prose("The override's reason", &checked.reason)?;
    }
    Ok(checked)
}

fn describe(item: &Item, marks: &Marks) -> String {
    let rubric = item.terms.rubric.iter();
    let mut parts: Vec<_> =
        rubric.filter_map(|it| Some(format!("{} {}", it.title, marks.rubric.get(&it.id)?))).collect();
    parts.extend(marks.override_points.map(|points| format!("override {points}")));
    parts.extend(marks.is_excused.then(|| "excused".into()));
    for (name, text) in [("reason", &marks.reason), ("comment", &marks.comment)] {
        parts.extend((!text.is_empty()).then(|| format!("{name} \"{text}\"")));
    }
    if parts.is_empty() { "no marks".into() } else { parts.join(", ") }
}

/// By line.
pub async fn comments(db: &mut Db, clock: &Clock, submission: &str) -> anyhow::Result<Vec<LineComment>> {
    let find = sql!(
        "SELECT own.id, line, text, COALESCE(name, $2), written_at
         FROM line_comments AS own LEFT JOIN people ON people.id = marker
         WHERE submission = $1 ORDER BY line, written_at",
        submission,
        audit::ERASED
    );
    let comment =
        |(id, line, text, author, at)| LineComment { id, line, text, author, written: clock.moment(at) };
    Ok(find.all(db).await?.into_iter().map(comment).collect())
}

/// Comments on a line of a submission
#[utoipa::path(post, path = "/api/courses/{course}/submissions/{submission}/comments", request_body = NewLineComment, responses((status = 200, body = LineComment)))]
pub async fn add_comment(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(NewLineComment { line, text }): Body<NewLineComment>,
) -> Reply<LineComment> {
    let (submission, text) = (&path["submission"], required_prose("The comment", &text)?);
    let clock = Clock::new(&seat.time_zone).map_err(anyhow::Error::from)?;
    let mut db = app.store.begin().await?;
    let lines = clean_source(&jobs::work(&mut db, submission).await?.source).split('\n').count();
    within("The line", line, 1, lines as u32)?;
    let count = comments(&mut db, &clock, submission).await?.len();
    within("A submission's number of comments", count + 1, 0, MAX_COMMENTS)?;
    let (id, at) = (new_id(), now());
    let add = "INSERT INTO line_comments (id, submission, line, text, marker, written_at) VALUES ($1, $2, $3, $4, $5, $6)";
    sql!(add, id, submission, line, text, seat.account.id, at).run(&mut db).await?;
    log(&mut db, &seat, submission, "Commented on", line, &text).await?;
    db.commit().await?;
    Ok(Json(LineComment { id, line, text, author: seat.account.name, written: clock.moment(at) }))
}

/// Deletes a line comment. The audit log keeps its text
#[utoipa::path(delete, path = "/api/courses/{course}/comments/{comment}", responses((status = 200)))]
pub async fn delete_comment(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<()> {
    let mut db = app.store.begin().await?;
    let delete =
        sql!("DELETE FROM line_comments WHERE id = $1 RETURNING submission, line, text", &path["comment"]);
    if let Some((submission, line, text)) = delete.maybe::<(String, u32, String)>(&mut db).await? {
        log(&mut db, &seat, &submission, "Deleted a comment on", line, &text).await?;
    }
    Ok(Json(db.commit().await?))
}

async fn log(
    db: &mut Db,
    seat: &Seat,
    submission: &str,
    verb: &str,
    line: u32,
    text: &str,
) -> Result<(), Error> {
    let find = sql!("SELECT person, item, number FROM submissions WHERE id = $1", submission);
    let (person, item, number): (String, String, u32) = find.one(db).await?;
    let syllabus = facts::syllabus(db, &seat.course).await?;
    let place = Place::of(&syllabus, &item)?;
    let text = format!("{verb} line {line} of submission {number} to {}: {text}", place.title(&syllabus));
    Ok(audit::write(db, seat, Some(&place.within(&syllabus).0.id), Some(&person), &text).await?)
}
