//! Makes, changes, releases and copies assignments.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{
    AssignmentChange, AssignmentSettings, AssignmentSetup, GradingPolicy, Marks, Points, Switch,
};
use warpschool_classroom_rules::clock::Clock;
use warpschool_classroom_rules::grade::{Assignment, Item, words};

use super::settings::{self, MAX_DAYS};
use super::{audit, exams, facts, jobs, marks, within};
use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::library::Renamed;
use crate::store::{Db, Json as Stored, new_id, sql};

const MAX_ASSIGNMENTS: usize = 200;

async fn reply(app: &App, seat: &Seat, id: &str) -> Reply<AssignmentSetup> {
    let syllabus = facts::syllabus(&mut app.store.db(), &seat.course).await?;
    Ok(Json(settings::setup(app, &syllabus, facts::assignment(&syllabus, id)?)))
}

/// An assignment's settings, and what its instructor should know of them
#[utoipa::path(get, path = "/api/courses/{course}/assignments/{assignment}/settings", responses((status = 200, body = AssignmentSetup)))]
pub async fn assignment_settings(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
) -> Reply<AssignmentSetup> {
    reply(&app, &seat, &path["assignment"]).await
}

/// Makes an assignment
#[utoipa::path(post, path = "/api/courses/{course}/assignments", request_body = AssignmentSettings, responses((status = 200, body = AssignmentSetup)))]
pub async fn create_assignment(
    State(app): State<Arc<App>>,
    seat: Seat,
    Body(settings): Body<AssignmentSettings>,
) -> Reply<AssignmentSetup> {
    let syllabus = facts::syllabus(&mut app.store.db(), &seat.course).await?;
    within("A course's number of assignments", syllabus.assignments.len() + 1, 0, MAX_ASSIGNMENTS)?;
    let blank = Assignment { id: new_id(), ..Assignment::default() };
    let new = settings::read(&app, &seat.course, &syllabus.clock, &blank, settings).await?;
    let mut db = app.store.begin().await?;
    save(&mut db, &seat.course, &new).await?;
    let text = format!("Made \"{}\", due {}.", new.title, syllabus.clock.moment(new.due).text);
    audit::write(&mut db, &seat, Some(&new.id), None, &text).await?;
    db.commit().await?;
    reply(&app, &seat, &new.id).await
}

/// Changes an assignment. Grades follow at once
#[utoipa::path(put, path = "/api/courses/{course}/assignments/{assignment}/settings", request_body = AssignmentChange, responses((status = 200, body = AssignmentSetup)))]
pub async fn change_assignment(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(AssignmentChange { revision, settings }): Body<AssignmentChange>,
) -> Reply<AssignmentSetup> {
    let syllabus = facts::syllabus(&mut app.store.db(), &seat.course).await?;
    let old = facts::assignment(&syllabus, &path["assignment"])?;
    let stale = || Error::conflict("Someone has changed this assignment since you opened it. Reload it.");
    if revision != old.revision {
        return Err(stale());
    }
    let new = settings::read(&app, &seat.course, &syllabus.clock, old, settings).await?;
    let mut db = app.store.begin().await?;
    let claim = "UPDATE assignments SET revision = revision + 1 WHERE id = $1 AND revision = $2";
    if sql!(claim, old.id, revision).run(&mut db).await? == 0 {
        return Err(stale());
    }
    let excused = marks::wholly_excused(&mut db, old).await?;
    make_way(&mut db, old, &new).await?;
    save(&mut db, &seat.course, &new).await?;
    for person in &excused {
        marks::excuse_from_new_items(&mut db, &seat, &new, person).await?;
    }
    exams::look_again(&mut db, &new.id).await?;
    for item in &new.items {
        jobs::add_untimed(&mut db, &item.id).await?;
    }
    audit::write(&mut db, &seat, Some(&new.id), None, &describe(&syllabus.clock, old, &new)).await?;
    db.commit().await?;
    reply(&app, &seat, &new.id).await
}

/// Removes the items that go, and refuses a change that would cost a student their work. What staff submitted
/// to try an item out hinders nothing, and a mere excuse does not hold an item in place.
async fn make_way(db: &mut Db, old: &Assignment, new: &Assignment) -> Result<(), Error> {
    let changes_kind = old.rules.exam_minutes.is_some() != new.rules.exam_minutes.is_some();
    for item in &old.items {
        let kept = new.items.iter().find(|it| it.id == item.id);
        let remedy = match kept {
            None => "it cannot be removed. Give it no points, or unpublish the assignment",
            Some(kept) if kept.version != item.version => "only a regrade can change its version",
            Some(_) if changes_kind => "the assignment cannot become, or stop being, a timed exam",
            Some(_) => continue,
        };
        let work = sql!(
            "SELECT person FROM members WHERE role = 'student' AND (course, person) IN (
                 SELECT course, person FROM submissions WHERE item = $1
                 UNION SELECT course, person FROM exam_drafts WHERE item = $1)
             LIMIT 1",
            item.id
        );
        let given = "SELECT marks FROM marks JOIN members USING (course, person) WHERE item = $1 AND role = 'student'";
        let given: Vec<Stored<Marks>> = sql!(given, item.id).all(db).await?;
        let is_marked = given.iter().any(|Stored(it)| {
            !it.rubric.is_empty()
                || it.override_points.is_some()
                || !it.comment.is_empty()
                || (it.is_excused && kept.is_some())
        });
        if is_marked || work.maybe::<String>(db).await?.is_some() {
            return Err(Error::conflict(&format!(
                "Students have work on \"{}\", so {remedy}.",
                item.exercise.title
            )));
        }
        sql!("DELETE FROM items WHERE id = $1", item.id).run(db).await?;
    }
    Ok(())
}

async fn save(db: &mut Db, course: &str, assignment: &Assignment) -> anyhow::Result<()> {
    let save = sql!(
        "INSERT INTO assignments (id, course, revision, title, instructions, is_published, opens_at, due_at, closes_at, rules)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
         ON CONFLICT (id) DO UPDATE SET title = $4, instructions = $5, is_published = $6, opens_at = $7, due_at = $8,
                                        closes_at = $9, rules = $10",
        assignment.id,
        course,
        assignment.revision,
        assignment.title,
        assignment.instructions,
        assignment.is_published,
        assignment.opens,
        assignment.due,
        assignment.closes,
        Stored(assignment.rules)
    );
    save.run(db).await?;
    for (place, item) in (0_u32..).zip(&assignment.items) {
        let save = "INSERT INTO items (id, course, assignment, place, version, terms) VALUES ($1, $2, $3, $4, $5, $6)
                    ON CONFLICT (id) DO UPDATE SET place = $4, terms = $6";
        sql!(save, item.id, course, assignment.id, place, item.version, Stored(&item.terms)).run(db).await?;
    }
    Ok(())
}

/// For the audit log: each changed thing that bears on grades, as it was and as it is.
fn describe(clock: &Clock, old: &Assignment, new: &Assignment) -> String {
    let parts = |it: &Assignment| {
        let item = |Item { version, terms, .. }: &Item| {
            let Points { correctness, findings, budgets } = terms.points;
            let mut parts =
                vec![format!("correctness {correctness}, findings {findings}, budgets {budgets}")];
            parts.extend(terms.rubric.iter().map(|line| format!("{} {}", line.title, line.points)));
            format!("{version} ({})", parts.join(", "))
        };
        [
            ("title", it.title.clone()),
            ("published", it.is_published.to_string()),
            ("opens", clock.moment(it.opens).text),
            ("due", clock.moment(it.due).text),
            ("closes", it.closes.map_or("when due".into(), |at| clock.moment(at).text)),
            ("grace minutes", it.rules.grace_minutes.to_string()),
            ("penalty", format!("{}%", it.rules.penalty_per_day)),
            ("late days", it.rules.max_late_days.to_string()),
            ("attempts", it.rules.attempts.map_or("any number".into(), |it| it.to_string())),
            ("counts", format!("{:?}", it.rules.counts).to_lowercase()),
            ("exam minutes", it.rules.exam_minutes.map_or("none".into(), |it| it.to_string())),
            ("hidden cases tell", format!("{:?}", it.rules.hidden_feedback).to_lowercase()),
            ("exercises", it.items.iter().map(item).collect::<Vec<_>>().join(", ")),
        ]
    };
    let changes = parts(old).into_iter().zip(parts(new)).filter(|(old, new)| old != new);
    let changes: Vec<_> =
        changes.map(|((name, old), (_, new))| format!("{name} from {old} to {new}")).collect();
    let details =
        if changes.is_empty() { "its text, or its exercises' terms".into() } else { changes.join("; ") };
    format!("Changed \"{}\": {details}.", new.title)
}

/// Deletes an assignment on which no student has work
#[utoipa::path(delete, path = "/api/courses/{course}/assignments/{assignment}", responses((status = 200)))]
pub async fn delete_assignment(State(app): State<Arc<App>>, seat: Seat, path: Parameters) -> Reply<()> {
    let mut db = app.store.begin().await?;
    let syllabus = facts::syllabus(&mut db, &seat.course).await?;
    let old = facts::assignment(&syllabus, &path["assignment"])?;
    make_way(&mut db, old, &Assignment::default()).await?;
    sql!("DELETE FROM assignments WHERE id = $1", old.id).run(&mut db).await?;
    audit::write(&mut db, &seat, Some(&old.id), None, &format!("Deleted \"{}\".", old.title)).await?;
    Ok(Json(db.commit().await?))
}

/// Shows students their points, marks and comments, or hides them again
#[utoipa::path(put, path = "/api/courses/{course}/assignments/{assignment}/released", request_body = Switch, responses((status = 200)))]
pub async fn release_grades(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(Switch { on }): Body<Switch>,
) -> Reply<()> {
    let (mut db, id) = (app.store.begin().await?, &path["assignment"]);
    let update =
        "UPDATE assignments SET is_released = $2 WHERE id = $1 AND is_released <> $2 RETURNING title";
    if let Some(title) = sql!(update, id, on).maybe::<String>(&mut db).await? {
        let text = format!("{} the grades of \"{title}\".", if on { "Released" } else { "Withdrew" });
        audit::write(&mut db, &seat, Some(id), None, &text).await?;
    }
    Ok(Json(db.commit().await?))
}

/// What holds for all the course's assignments
#[utoipa::path(get, path = "/api/courses/{course}/grading-policy", responses((status = 200, body = GradingPolicy)))]
pub async fn grading_policy(State(app): State<Arc<App>>, seat: Seat) -> Reply<GradingPolicy> {
    Ok(Json(GradingPolicy { late_days: facts::syllabus(&mut app.store.db(), &seat.course).await?.late_days }))
}

/// Sets each student's allowance of late days
#[utoipa::path(put, path = "/api/courses/{course}/grading-policy", request_body = GradingPolicy, responses((status = 200, body = GradingPolicy)))]
pub async fn set_grading_policy(
    State(app): State<Arc<App>>,
    seat: Seat,
    Body(policy): Body<GradingPolicy>,
) -> Reply<GradingPolicy> {
    let days = within("The number of late days", policy.late_days, 0, MAX_DAYS)?;
    let mut db = app.store.begin().await?;
    save_policy(&mut db, &seat.course, days).await?;
    let text = format!("Gave each student {}.", words::counted(days, "late day"));
    audit::write(&mut db, &seat, None, None, &text).await?;
    db.commit().await?;
    Ok(Json(policy))
}

async fn save_policy(db: &mut Db, course: &str, late_days: u32) -> anyhow::Result<()> {
    let save = "INSERT INTO grading_policies (course, late_days) VALUES ($1, $2)
                ON CONFLICT (course) DO UPDATE SET late_days = $2";
    sql!(save, course, late_days).run(db).await.map(drop)
}

/// Copies the policy and the assignments, unreleased.
pub async fn copy(
    db: &mut Db,
    from: &str,
    to: &str,
    shift_days: i32,
    renamed: &Renamed,
) -> anyhow::Result<()> {
    let syllabus = facts::syllabus(db, from).await?;
    save_policy(db, to, syllabus.late_days).await?;
    let shift = |at| syllabus.clock.add_days(at, shift_days.into());
    for old in syllabus.assignments {
        let (opens, due, closes) = (shift(old.opens), shift(old.due), old.closes.map(shift));
        let original = old.id.clone();
        let mut new = Assignment { id: new_id(), revision: 1, opens, due, closes, ..old };
        for item in &mut new.items {
            (item.id, item.version) = (new_id(), renamed.key(&item.version));
        }
        save(db, to, &new).await?;
        let descend =
            "UPDATE assignments SET origin = (SELECT COALESCE(origin, id) FROM assignments WHERE id = $2)
                       WHERE id = $1";
        sql!(descend, new.id, original).run(db).await?;
    }
    Ok(())
}
