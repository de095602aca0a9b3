//! The groups into which a course's people fall.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{Rename, Section};

use crate::server::access::Seat;
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Parameters};
use crate::server::{App, text};
use crate::store::{Db, new_id, sql};

pub const MAX_SECTIONS: usize = 500;

pub async fn all(db: &mut Db, course: &str) -> Result<Vec<Section>, Error> {
    let rows = sql!("SELECT id, name FROM sections WHERE course = $1 ORDER BY name", course).all(db).await?;
    Ok(rows.into_iter().map(|(id, name)| Section { id, name }).collect())
}

pub async fn insert(db: &mut Db, course: &str, name: &str) -> Result<Section, Error> {
    let section = Section { id: new_id(), name: name.into() };
    sql!("INSERT INTO sections (id, course, name) VALUES ($1, $2, $3)", section.id, course, name)
        .run(db)
        .await?;
    Ok(section)
}

fn free_name(name: &str, others: &[Section]) -> Result<String, Error> {
    let name = text::line("The section's name", name)?;
    if others.iter().any(|other| other.name.to_lowercase() == name.to_lowercase()) {
        return Err(Error::conflict(&format!("The course has a section \"{name}\" already.")));
    }
    Ok(name)
}

/// Adds a section
#[utoipa::path(post, path = "/api/courses/{course}/sections", request_body = Rename, responses((status = 200, body = Section)))]
pub async fn add(
    State(app): State<Arc<App>>,
    seat: Seat,
    Body(Rename { name }): Body<Rename>,
) -> Reply<Section> {
    let mut db = app.store.begin().await?;
    let others = all(&mut db, &seat.course).await?;
    if others.len() >= MAX_SECTIONS {
        return Err(Error::bad_request(&format!("A course has at most {MAX_SECTIONS} sections.")));
    }
    let section = insert(&mut db, &seat.course, &free_name(&name, &others)?).await?;
    db.commit().await?;
    Ok(Json(section))
}

/// Renames a section
#[utoipa::path(put, path = "/api/courses/{course}/sections/{section}", request_body = Rename, responses((status = 200)))]
pub async fn rename(
    State(app): State<Arc<App>>,
    seat: Seat,
    path: Parameters,
    Body(Rename { name }): Body<Rename>,
) -> Reply<()> {
    let mut db = app.store.begin().await?;
    let mut others = all(&mut db, &seat.course).await?;
    others.retain(|other| other.id != path["section"]);
    sql!("UPDATE sections SET name = $1 WHERE id = $2", free_name(&name, &others)?, &path["section"])
        .run(&mut db)
        .await?;
    Ok(Json(db.commit().await?))
}

/// Removes a section that has nobody in it
#[utoipa::path(delete, path = "/api/courses/{course}/sections/{section}", responses((status = 200)))]
pub async fn remove(State(app): State<Arc<App>>, path: Parameters) -> Reply<()> {
    // Its people would lose their section's extensions, and its assistants would reach other students.
    let delete = "DELETE FROM sections WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM member_sections WHERE section = $1)";
    match sql!(delete, &path["section"]).run(&mut app.store.db()).await? {
        0 => Err(Error::conflict("This section has people in it. Move them first.")),
        _ => Ok(Json(())),
    }
}
