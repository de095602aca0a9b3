//! The LMSes that an administrator has registered.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use url::Url;
use warpschool_campus::http::secure_url;
use warpschool_campus::lti::Platform;
use warpschool_classroom_api::{LmsAdministration, LmsRegistration, RegisteredLms};

use super::launches::{KEYS, LAUNCH, LOGIN, own_url};
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Id};
use crate::server::site::Site;
use crate::server::{App, text};
use crate::store::{Db, Json as Stored, new_id, sql};

const MAX_ENTRIES: usize = 1000;

pub struct Registered {
    pub id: String,
    pub registration: LmsRegistration,
    pub platform: Platform,
}

pub async fn all(db: &mut Db) -> Result<Vec<Registered>, Error> {
    let rows = sql!("SELECT id, registration FROM lti_platforms ORDER BY issuer, client_id").all(db).await?;
    let registered =
        |(id, Stored(registration))| Ok(Registered { id, platform: platform(&registration)?, registration });
    rows.into_iter().map(registered).collect()
}

pub async fn by_id(db: &mut Db, id: &str) -> Result<Registered, Error> {
    all(db)
        .await?
        .into_iter()
        .find(|it| it.id == id)
        .ok_or_else(|| Error::not_found("No such LMS is registered."))
}

fn url(what: &str, text: &str) -> Result<Url, Error> {
    secure_url(text).map_err(|why| Error::bad_request(&format!("{what} cannot be used: {why}.")))
}

fn platform(it: &LmsRegistration) -> Result<Platform, Error> {
    let origins = it.service_origins.iter().map(|origin| url("One of the other addresses", origin));
    Ok(Platform {
        issuer: it.issuer.clone(),
        client_id: it.client_id.clone(),
        deployments: it.deployments.clone(),
        authorization_url: url("The authorisation URL", &it.authorization_url)?,
        token_url: url("The token URL", &it.token_url)?,
        keys_url: url("The key set URL", &it.keys_url)?,
        token_audience: it.token_audience.clone(),
        service_origins: origins.collect::<Result<_, _>>()?,
        verifies_addresses: it.verifies_addresses,
    })
}

/// Without the stray spaces and empty lines that pasting brings.
fn tidied(typed: LmsRegistration) -> Result<LmsRegistration, Error> {
    let list = |what: &str, lines: &[String]| {
        if lines.len() > MAX_ENTRIES {
            return Err(Error::bad_request(&format!("A list may have at most {MAX_ENTRIES} entries.")));
        }
        lines
            .iter()
            .filter(|it| !it.trim().is_empty())
            .map(|it| text::line(what, it))
            .collect::<Result<Vec<_>, _>>()
    };
    let tidy = LmsRegistration {
        name: text::line("The name", &typed.name)?,
        issuer: text::line("The issuer", &typed.issuer)?,
        client_id: text::line("The client id", &typed.client_id)?,
        deployments: list("A deployment id", &typed.deployments)?,
        authorization_url: text::line("The authorisation URL", &typed.authorization_url)?,
        token_url: text::line("The token URL", &typed.token_url)?,
        keys_url: text::line("The key set URL", &typed.keys_url)?,
        token_audience: list("The token audience", typed.token_audience.as_slice())?.pop(),
        service_origins: list("One of the other addresses", &typed.service_origins)?,
        ..typed
    };
    platform(&tidy).map(|_| tidy)
}

async fn save(app: &App, id: &str, typed: LmsRegistration) -> Result<(), Error> {
    let it = tidied(typed)?;
    let mut db = app.store.begin().await?;
    let twin = "SELECT id FROM lti_platforms WHERE issuer = $1 AND client_id = $2 AND id <> $3";
    if sql!(twin, it.issuer, it.client_id, id).maybe::<String>(&mut db).await?.is_some() {
        return Err(Error::conflict("An LMS with this issuer and client id is registered already."));
    }
    // The change may be the mend for which its scores wait.
    let save = "INSERT INTO lti_platforms (id, issuer, client_id, registration) VALUES ($1, $2, $3, $4)
                ON CONFLICT (id) DO UPDATE SET issuer = $2, client_id = $3, registration = $4, paused_until = 0";
    sql!(save, id, it.issuer, it.client_id, Stored(&it)).run(&mut db).await?;
    Ok(db.commit().await?)
}

/// The registered LMSes, and what to enter in one
#[utoipa::path(get, path = "/api/administration/lms", responses((status = 200, body = LmsAdministration)))]
pub async fn list(State(app): State<Arc<App>>, Site(site): Site) -> Reply<LmsAdministration> {
    let find = sql!(
        "SELECT id, registration, (SELECT COUNT(*) FROM lti_contexts WHERE platform = own.id), problem
         FROM lti_platforms AS own ORDER BY issuer, client_id"
    );
    let entry = |(id, Stored(registration), linked_courses, problem)| RegisteredLms {
        id,
        registration,
        linked_courses,
        problem,
    };
    let platforms = find.all(&mut app.store.db()).await?.into_iter().map(entry).collect();
    let [login_url, launch_url, keys_url] = [LOGIN, LAUNCH, KEYS].map(|path| own_url(&site, path).into());
    Ok(Json(LmsAdministration { login_url, launch_url, keys_url, platforms }))
}

/// Registers an LMS, and gives the registration's id
#[utoipa::path(post, path = "/api/administration/lms", request_body = LmsRegistration, responses((status = 200, body = String, content_type = "application/json")))]
pub async fn register(State(app): State<Arc<App>>, Body(typed): Body<LmsRegistration>) -> Reply<String> {
    let id = new_id();
    save(&app, &id, typed).await?;
    Ok(Json(id))
}

/// Changes a registration. Its courses and people stay linked
#[utoipa::path(put, path = "/api/administration/lms/{id}", request_body = LmsRegistration, responses((status = 200)))]
pub async fn change(
    State(app): State<Arc<App>>,
    Id(id): Id,
    Body(typed): Body<LmsRegistration>,
) -> Reply<()> {
    by_id(&mut app.store.db(), &id).await?;
    Ok(Json(save(&app, &id, typed).await?))
}

/// Removes a registration, with its links to courses and accounts. Those and their work stay
#[utoipa::path(delete, path = "/api/administration/lms/{id}", responses((status = 200)))]
pub async fn remove(State(app): State<Arc<App>>, Id(id): Id) -> Reply<()> {
    let mut db = app.store.begin().await?;
    by_id(&mut db, &id).await?;
    sql!("DELETE FROM identities WHERE issuer = $1", id).run(&mut db).await?;
    sql!("DELETE FROM lti_platforms WHERE id = $1", id).run(&mut db).await?;
    Ok(Json(db.commit().await?))
}
