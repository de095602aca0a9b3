//! What an instructor sees of a course's dealings with its LMS.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{LmsAssignment, LmsLink, LmsProblem, LmsRegistration, LmsStatus, Resending};

use crate::server::App;
use crate::server::access::Seat;
use crate::server::error::Reply;
use crate::server::extract::Body;
use crate::store::{Json as Stored, sql};

/// The LMS courses that are linked to this one, and how their scores stand
#[utoipa::path(get, path = "/api/courses/{course}/lms", responses((status = 200, body = LmsStatus)))]
pub async fn status(State(app): State<Arc<App>>, Seat { course, .. }: Seat) -> Reply<LmsStatus> {
    let db = &mut app.store.db();
    let links = sql!(
        "SELECT registration, title, members_url, problem
         FROM lti_contexts JOIN lti_platforms ON lti_platforms.id = platform WHERE course = $1 ORDER BY title",
        course
    );
    let link =
        |(Stored(LmsRegistration { name, .. }), title, members_url, problem): (_, _, Option<String>, _)| {
            LmsLink { platform: name, title, has_roster: members_url.is_some(), problem }
        };
    let unmatched = sql!(
        "SELECT COUNT(*) FROM members WHERE course = $1 AND role = 'student' AND is_dropped = 0 AND NOT EXISTS
             (SELECT 1 FROM lti_members WHERE course = $1 AND person = members.person)",
        course
    );
    let assignments = sql!(
        "SELECT assignments.id, title, is_released, COUNT(DISTINCT lti_columns.id),
             COUNT(CASE WHEN state = 'sent' THEN 1 END), COUNT(CASE WHEN state = 'waiting' THEN 1 END),
             COUNT(CASE WHEN state = 'refused' THEN 1 END)
         FROM assignments LEFT JOIN lti_columns ON assignment = assignments.id
         LEFT JOIN lti_scores ON lti_column = lti_columns.id
         WHERE assignments.course = $1 GROUP BY assignments.id ORDER BY due_at, title",
        course
    );
    let assignment = |(assignment, is_released, columns, sent, waiting, refused)| LmsAssignment {
        assignment,
        is_released,
        columns,
        sent,
        waiting,
        refused,
    };
    let problems = sql!(
        "SELECT name, title, CASE WHEN state = 'refused' THEN 1 ELSE 0 END, problem FROM lti_scores
         JOIN people ON people.id = person JOIN lti_columns ON lti_columns.id = lti_column
         JOIN assignments ON assignments.id = assignment
         WHERE lti_scores.course = $1 AND state IN ('refused', 'waiting') AND problem IS NOT NULL
         ORDER BY state, title, name LIMIT 500",
        course
    );
    let problem =
        |(student, assignment, is_refused, message)| LmsProblem { student, assignment, is_refused, message };
    Ok(Json(LmsStatus {
        links: links.all(db).await?.into_iter().map(link).collect(),
        unmatched_students: unmatched.one(db).await?,
        assignments: assignments.all(db).await?.into_iter().map(assignment).collect(),
        problems: problems.all(db).await?.into_iter().map(problem).collect(),
    }))
}

/// Sends scores to the LMS again
#[utoipa::path(post, path = "/api/courses/{course}/lms/resendings", request_body = Resending, responses((status = 200)))]
pub async fn send_again(State(app): State<Arc<App>>, seat: Seat, Body(which): Body<Resending>) -> Reply<()> {
    let update = sql!(
        "UPDATE lti_scores SET state = 'waiting', revision = revision + 1, problem = NULL, failures = 0, not_before = 0
         WHERE course = $1 AND ($2 = '' AND problem IS NOT NULL
                                OR lti_column IN (SELECT id FROM lti_columns WHERE assignment = $2))",
        seat.course,
        which.assignment.unwrap_or_default()
    );
    update.run(&mut app.store.db()).await?;
    Ok(Json(()))
}

/// Unlinks the course from every LMS course. People and work stay here, and scores there
#[utoipa::path(delete, path = "/api/courses/{course}/lms", responses((status = 200)))]
pub async fn unlink(State(app): State<Arc<App>>, seat: Seat) -> Reply<()> {
    let mut db = app.store.begin().await?;
    sql!("DELETE FROM lti_contexts WHERE course = $1", seat.course).run(&mut db).await?;
    sql!("DELETE FROM lti_reconciliations WHERE course = $1", seat.course).run(&mut db).await?;
    Ok(Json(db.commit().await?))
}
