//! Keeps the outbox equal to the grades.
//!
//! Nothing that changes a grade has to call this. Each linked course is compared in full every few minutes, and at
//! once when a cheap summary of its facts differs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use warpschool_classroom_api::{Grade, GradeState};

use crate::server::accounts::secrets;
use crate::server::grading::{self, Published};
use crate::server::{App, error};
use crate::store::{Db, now, row, sql};

/// This catches what time alone changes, such as work that becomes missing.
const FULL_EVERY: i64 = 300 * 1000;
const LEASE: i64 = 60 * 1000;
const ROWS_IN_TRANSACTION: usize = 400;

/// What a cell of the LMS's gradebook should hold.
#[derive(PartialEq, Clone, Copy)]
struct Cell {
    points: Option<f64>,
    maximum: f64,
    is_excused: bool,
}

/// Absent where the cell should stay as it is.
fn cell(grade: Grade, is_released: bool) -> Option<Cell> {
    let points = match grade.state {
        GradeState::Pending => return None,
        GradeState::Scored => grade.points,
        GradeState::Missing if is_released => Some(0.0),
        _ => None,
    };
    // LTI has no score out of nothing.
    let points = points.filter(|_| grade.possible > 0.0);
    Some(Cell {
        points,
        maximum: points.map_or(0.0, |_| grade.possible),
        is_excused: grade.state == GradeState::Excused,
    })
}

pub async fn keep_reconciling(app: Arc<App>) {
    loop {
        let start = Instant::now();
        reconcile_all(&app).await.unwrap_or_else(error::log);
        // So it takes a tenth of the time at most, however large the courses are.
        let rest = (start.elapsed() * 9).clamp(Duration::from_millis(500), Duration::from_secs(120));
        if app.stopping.run_until_cancelled(tokio::time::sleep(rest)).await.is_none() {
            return;
        }
    }
}

async fn reconcile_all(app: &App) -> Result<()> {
    let linked = sql!(
        "SELECT course, summary, COALESCE(due_at, 0), is_archived FROM lti_reconciliations JOIN courses ON id = course
         WHERE (is_archived = 0 OR due_at IS NOT NULL) AND leased_until < $1",
        now()
    );
    for (course, last, due_at, is_archived) in
        linked.all::<(String, String, i64, bool)>(&mut app.store.db()).await?
    {
        let db = &mut app.store.db();
        // It is taken before the facts are read, so a change meanwhile brings another round.
        let summary = summary(db, &course).await?;
        if app.stopping.is_cancelled() || summary == last && due_at > now() {
            continue;
        }
        let claim =
            "UPDATE lti_reconciliations SET leased_until = $3 WHERE course = $1 AND leased_until < $2";
        if sql!(claim, course, now(), now() + LEASE).run(db).await? == 0 {
            continue;
        }
        // One course's trouble holds up no other. Its lease runs out, and it is tried again.
        if let Err(cause) = reconcile(app, &course).await {
            error::log(cause);
            continue;
        }
        let done =
            "UPDATE lti_reconciliations SET summary = $2, due_at = $3, leased_until = 0 WHERE course = $1";
        sql!(done, course, summary, (!is_archived).then(|| now() + FULL_EVERY)).run(db).await?;
    }
    Ok(())
}

/// Whatever staff do to grades is in the audit log. The rest is work, its results, and who is where.
async fn summary(db: &mut Db, course: &str) -> Result<String> {
    let facts = sql!(
        "SELECT time_zone
             || ' ' || (SELECT COALESCE(MAX(number), 0) || ' ' || COUNT(*) FROM audit_entries WHERE course = $1)
             || ' ' || (SELECT COALESCE(SUM(revision), 0) FROM assignments WHERE course = $1)
             || ' ' || (SELECT COUNT(*) FROM submissions WHERE course = $1)
             || ' ' || (SELECT COUNT(*) FROM scores JOIN submissions ON id = submission WHERE course = $1)
             || ' ' || (SELECT COUNT(*) FROM members WHERE course = $1 AND role = 'student' AND is_dropped = 0)
             || ' ' || (SELECT COALESCE(MAX(matched_at), 0) || ' ' || COUNT(*) FROM lti_members WHERE course = $1)
             || ' ' || (SELECT COALESCE(MAX(matched_at), 0) || ' ' || COUNT(*) FROM lti_columns
                        WHERE context IN (SELECT id FROM lti_contexts WHERE course = $1))
             || ' ' || (SELECT COALESCE(string_agg(person || section, '' ORDER BY person, section), '') FROM member_sections
                        WHERE course = $1 AND section IN (SELECT section FROM extensions WHERE course = $1))
         FROM courses WHERE id = $1",
        course
    );
    Ok(secrets::hash(&facts.maybe::<String>(db).await?.unwrap_or_default()))
}

async fn reconcile(app: &App, course: &str) -> Result<()> {
    let db = &mut app.store.db();
    let columns = sql!(
        "SELECT lti_columns.id, context, platform, assignment
         FROM lti_columns JOIN lti_contexts ON lti_contexts.id = context WHERE course = $1",
        course
    );
    let columns: Vec<(String, String, String, String)> = columns.all(db).await?;
    if columns.is_empty() {
        return Ok(());
    }
    let students = sql!(
        "SELECT context, person FROM lti_members AS own JOIN members USING (course, person)
         WHERE course = $1 AND own.role = 'student' AND members.role = 'student' AND is_dropped = 0",
        course
    );
    let students: Vec<(String, String)> = students.all(db).await?;
    let Published { assignments, grades } =
        grading::published(db, course, students.iter().map(|(_, person)| person.clone()).collect()).await?;
    for (column, context, platform, assignment) in columns {
        let Some(place) = assignments.iter().position(|(id, _)| *id == assignment) else { continue };
        let held =
            sql!("SELECT person, points, maximum, is_excused FROM lti_scores WHERE lti_column = $1", column);
        let held = held.all(db).await?.into_iter();
        let held: HashMap<String, Cell> = held
            .map(|(person, points, maximum, is_excused)| (person, Cell { points, maximum, is_excused }))
            .collect();
        let change = |person: &String| {
            let cell = cell(grades[person][place], assignments[place].1)?;
            // A cell that we never wrote to is the instructor's own.
            let differs =
                held.get(person).map_or(cell.points.is_some() || cell.is_excused, |held| *held != cell);
            differs.then(|| (person.clone(), cell))
        };
        let changes: Vec<_> =
            students.iter().filter(|(own, _)| *own == context).filter_map(|(_, it)| change(it)).collect();
        // In batches, so that submissions do not wait behind a release.
        for batch in changes.chunks(ROWS_IN_TRANSACTION) {
            let (mut db, mut new) = (app.store.begin().await?, Vec::new());
            for (person, Cell { points, maximum, is_excused }) in batch {
                if held.contains_key(person) {
                    let update = "UPDATE lti_scores SET points = $3, maximum = $4, is_excused = $5, revision = revision + 1,
                                      state = 'waiting', problem = NULL, failures = 0, not_before = 0
                                  WHERE lti_column = $1 AND person = $2";
                    sql!(update, column, person, points, maximum, is_excused).run(&mut db).await?;
                } else {
                    new.push(row![column, person, context, course, platform, points, maximum, is_excused]);
                }
            }
            db.insert(
                "lti_scores (lti_column, person, context, course, platform, points, maximum, is_excused)",
                new,
            )
            .await?;
            db.commit().await?;
        }
    }
    Ok(())
}
