//! What an administrator does: the server's people and its settings.

use std::sync::Arc;

use anyhow::Context;
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use warpschool_classroom_api::{
    Account, CourseEntry, Link, NewPerson, People, PersonChange, Role, ServerSettings,
};

use super::access::{Access, Person, Routes};
use super::accounts::{self, account_columns, links, secrets};
use super::courses::members;
use super::error::{Error, Reply};
use super::extract::{Body, Id, Query};
use super::{App, text};
use crate::store::{Store, Word, sql};

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Administrator, routes!(settings, change_settings))
        .route(Access::Administrator, routes!(people, add_person))
        .route(Access::Administrator, routes!(change_person))
        .route(Access::Administrator, routes!(link))
        .route(Access::Administrator, routes!(courses))
        .route(Access::Administrator, routes!(enter_course))
}

/// The secret from which hidden cases' seeds follow. The first start makes it.
pub async fn server_secret(store: &Store) -> anyhow::Result<[u8; 32]> {
    let db = &mut store.db();
    let find = || sql!("SELECT value FROM settings WHERE name = 'secret'");
    if find().maybe::<String>(db).await?.is_none() {
        let insert = "INSERT INTO settings (name, value) VALUES ('secret', $1) ON CONFLICT DO NOTHING";
        sql!(insert, hex::encode(secrets::random::<32>())).run(db).await?;
    }
    hex::FromHex::from_hex(find().one::<String>(db).await?).context("the server's secret is damaged")
}

pub async fn anonymous_runs(app: &App) -> Result<bool, Error> {
    let find = sql!("SELECT value FROM settings WHERE name = 'anonymous-runs'");
    Ok(!app.closes_anonymous_runs
        && find.maybe::<String>(&mut app.store.db()).await?.as_deref() != Some("closed"))
}

/// The server's settings
#[utoipa::path(get, path = "/api/administration/settings", responses((status = 200, body = ServerSettings)))]
async fn settings(State(app): State<Arc<App>>) -> Reply<ServerSettings> {
    Ok(Json(ServerSettings { anonymous_runs: anonymous_runs(&app).await? }))
}

/// Changes the server's settings
#[utoipa::path(put, path = "/api/administration/settings", request_body = ServerSettings, responses((status = 200)))]
async fn change_settings(State(app): State<Arc<App>>, Body(settings): Body<ServerSettings>) -> Reply<()> {
    if settings.anonymous_runs && app.closes_anonymous_runs {
        return Err(Error::conflict("The server was started with --no-anonymous-runs, so they stay closed."));
    }
    let set = "INSERT INTO settings (name, value) VALUES ('anonymous-runs', $1) ON CONFLICT (name) DO UPDATE SET value = $1";
    sql!(set, if settings.anonymous_runs { "open" } else { "closed" }).run(&mut app.store.db()).await?;
    Ok(Json(()))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    /// Part of a name, an address or a login.
    #[serde(default)]
    search: String,
}

/// The server's accounts
#[utoipa::path(get, path = "/api/administration/people", params(Search), responses((status = 200, body = People)))]
async fn people(State(app): State<Arc<App>>, Query(Search { search }): Query<Search>) -> Reply<People> {
    let find = sql!(concat!("SELECT ", account_columns!(), " FROM people ORDER BY LOWER(name), id"));
    let (mut people, search) =
        (find.all::<Account>(&mut app.store.db()).await?, search.trim().to_lowercase());
    // SQLite knows the letter case of ASCII alone.
    people.retain(|person| {
        let texts = [Some(&person.name), person.email.as_ref(), person.login.as_ref()];
        texts.into_iter().flatten().any(|text| text.to_lowercase().contains(&search))
    });
    let total = people.len() as u32;
    people.truncate(100);
    Ok(Json(People { people, total }))
}

/// Makes an account, and gives its invitation
#[utoipa::path(post, path = "/api/administration/people", request_body = NewPerson, responses((status = 200, body = Link)))]
async fn add_person(State(app): State<Arc<App>>, Body(person): Body<NewPerson>) -> Reply<Link> {
    let (name, email) = (text::line("The name", &person.name)?, Some(text::address(&person.email)?));
    let mut db = app.store.begin().await?;
    let account = Account { name, email, may_teach: person.may_teach, ..Account::default() };
    let account = accounts::create(&mut db, account).await?;
    let link = links::issue(&mut db, &account, None).await?;
    db.commit().await?;
    Ok(Json(link))
}

/// Changes an account's name, address and rights
#[utoipa::path(put, path = "/api/administration/people/{id}", request_body = PersonChange, responses((status = 200)))]
async fn change_person(
    State(app): State<Arc<App>>,
    Person(caller): Person,
    Id(id): Id,
    Body(change): Body<PersonChange>,
) -> Reply<()> {
    if id == caller.id && !change.is_administrator {
        return Err(Error::bad_request(
            "Another administrator must take this right from you, so that one remains.",
        ));
    }
    let mut db = app.store.begin().await?;
    let account = accounts::by_id(&mut db, &id).await?;
    let email = change.email.as_deref().map(text::address).transpose()?.or(account.email);
    if let Some(email) = &email
        && accounts::by_handle(&mut db, email).await?.is_some_and(|other| other.id != id)
    {
        return Err(Error::conflict(&format!("{email} has an account already.")));
    }
    let update = sql!(
        "UPDATE people SET name = $1, email = $2, may_teach = $3, is_administrator = $4 WHERE id = $5",
        text::line("The name", &change.name)?,
        email,
        change.may_teach || change.is_administrator,
        change.is_administrator,
        id
    );
    update.run(&mut db).await?;
    Ok(Json(db.commit().await?))
}

/// A link that invites a person, or resets their password
#[utoipa::path(post, path = "/api/administration/people/{id}/link", responses((status = 200, body = Link)))]
async fn link(State(app): State<Arc<App>>, Id(id): Id) -> Reply<Link> {
    let db = &mut app.store.db();
    let account = accounts::by_id(db, &id).await?;
    links::require_handle(&account)?;
    Ok(Json(links::issue(db, &account, None).await?))
}

/// Every course on the server
#[utoipa::path(get, path = "/api/administration/courses", responses((status = 200, body = Vec<CourseEntry>)))]
async fn courses(State(app): State<Arc<App>>, Person(caller): Person) -> Reply<Vec<CourseEntry>> {
    let find = sql!(
        "SELECT id, title, is_archived, role FROM courses
         LEFT JOIN members ON course = id AND person = $1 AND is_dropped = 0 ORDER BY is_archived, created_at DESC",
        caller.id
    );
    let entry = |(id, title, is_archived, role): (_, _, _, Option<Word<Role>>)| CourseEntry {
        id,
        title,
        is_archived,
        role: role.map(|it| it.0),
    };
    Ok(Json(find.all(&mut app.store.db()).await?.into_iter().map(entry).collect()))
}

/// Makes the caller an instructor of a course, whose staff then see them among its people
#[utoipa::path(post, path = "/api/administration/courses/{id}/entry", responses((status = 200)))]
async fn enter_course(State(app): State<Arc<App>>, Person(caller): Person, Id(id): Id) -> Reply<()> {
    let mut db = app.store.begin().await?;
    let course = sql!("SELECT id FROM courses WHERE id = $1", id).maybe::<String>(&mut db).await?;
    let course = course.ok_or_else(|| Error::not_found("There is no such course."))?;
    members::enrol(&mut db, &course, &caller.id, Role::Instructor).await?;
    Ok(Json(db.commit().await?))
}
