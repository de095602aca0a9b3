//! The routes that an LMS sends a browser to, or calls.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use html_escape::encode_quoted_attribute as escaped;
use url::Url;
use warpschool_campus::http::excerpt;
use warpschool_campus::lti::Login;

use super::platforms::{self, Registered};
use super::{Entrance, columns};
use crate::server::App;
use crate::server::access::Caller;
use crate::server::campus::notice::{self, Stop};
use crate::server::campus::sign_ins::{self, Claims, SignIn, Start};
use crate::server::error::Error;
use crate::server::extract::Fields;
use crate::server::site::Site;
use crate::server::visitors::Visitor;
use crate::store::Db;

pub const LOGIN: &str = "/lti/login";
pub const LAUNCH: &str = "/lti/launch";
pub const KEYS: &str = "/lti/jwks";

pub fn own_url(site: &Url, path: &str) -> Url {
    site.join(path).expect("it is a path")
}

/// The public key with which an LMS checks what Warpschool signs
#[utoipa::path(get, path = "/lti/jwks", responses((status = 200, body = Object)))]
pub async fn keys(State(app): State<Arc<App>>) -> Result<Response, Error> {
    Ok(Json(super::key(&app).await?.published()).into_response())
}

async fn sender(db: &mut Db, login: &Login<'_>) -> Result<Registered, Error> {
    let mut found = platforms::all(db).await?;
    found.retain(|it| login.is_from(&it.platform));
    if found.is_empty() {
        return Err(Error::not_found(&format!(
            "No LMS is registered with the issuer \"{}\" and this client id. An administrator of Warpschool can \
             register it.",
            excerpt(login.issuer)
        )));
    }
    if found.len() > 1 {
        found.retain(|it| login.names_deployment_of(&it.platform));
    }
    let unclear =
        |_| Error::bad_request("This issuer has several registrations, and the LMS sent no client id.");
    <[_; 1]>::try_from(found).map(|[only]| only).map_err(unclear)
}

/// Starts a launch, and sends the browser back to the LMS
#[utoipa::path(get, path = "/lti/login", responses((status = 303)))]
pub async fn login(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    Site(site): Site,
    headers: HeaderMap,
    Fields(fields): Fields,
) -> Result<Response, Stop> {
    let lack = |field| Error::bad_request(&format!("The LMS's login request lacks `{field}`."));
    let (login, db) = (Login::read(&fields).map_err(lack)?, &mut app.store.db());
    let Registered { id, platform, .. } = sender(db, &login).await?;
    // In a frame, browsers withhold cookies, and WebGPU may be off.
    if headers.get("sec-fetch-dest").is_some_and(|place| place != "document" && place != "empty") {
        let mut again = own_url(&site, LOGIN);
        again.query_pairs_mut().extend_pairs(&fields);
        let link = format!(
            r#"<div class="actions"><a class="button primary" href="{}" target="_blank" rel="opener">Open Warpschool</a></div>"#,
            escaped(again.as_str())
        );
        return Ok(notice::page("Warpschool", "It opens in a tab of its own.", &link));
    }
    app.passwords.note_try(visitor.network)?;
    let start = Start::random();
    let address = login.answer(&platform, &own_url(&site, LAUNCH), &start.state, &start.nonce);
    Ok(start.leave_for(&address, db, Some(&id), None).await?)
}

/// The same, for an LMS that posts a form
#[utoipa::path(post, path = "/lti/login", responses((status = 303)))]
pub async fn posted_login(
    app: State<Arc<App>>,
    visitor: Extension<Visitor>,
    site: Site,
    headers: HeaderMap,
    fields: Fields,
) -> Result<Response, Stop> {
    login(app, visitor, site, headers, fields).await
}

/// Takes the LMS's form of `id_token` and `state`
#[utoipa::path(post, path = "/lti/launch", responses((status = 303)))]
pub async fn launch(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    Fields(fields): Fields,
) -> Result<Response, Stop> {
    let token = fields.get("id_token").ok_or_else(|| {
        Error::bad_request(&match fields.get("error_description").or(fields.get("error")) {
            Some(words) => format!("The LMS did not sign you in: {}.", excerpt(words)),
            None => "The LMS sent no `id_token`. Warpschool must be set up there as an LTI 1.3 tool.".into(),
        })
    })?;
    app.passwords.note_try(visitor.network)?;
    let db = &mut app.store.db();
    let sign_in = SignIn::by_state(db, fields.get("state")).await?;
    let sender = platforms::by_id(db, sign_in.platform.as_deref().ok_or_else(sign_ins::unknown)?).await?;
    let launch = Box::new(app.lms.tool.verify(&sender.platform, token, &sign_in.nonce).await?);
    Ok(sign_in.accept(db, &Claims::Lms { platform: sender.id, launch }).await?)
}

/// Takes the assignment that an instructor chose for a link back to the LMS
#[utoipa::path(
    get,
    path = "/lti/return",
    params(("ticket" = String, Query), ("assignment" = Option<String>, Query, description = "Absent to make no link")),
    responses((status = 200, body = str, content_type = "text/html"))
)]
pub async fn return_link(
    State(app): State<Arc<App>>,
    Site(site): Site,
    caller: Caller,
    headers: HeaderMap,
    Fields(fields): Fields,
) -> Result<Response, Stop> {
    let db = &mut app.store.db();
    let (sign_in, claims) =
        SignIn::by_ticket(db, fields.get("ticket").map_or("", String::as_str), &headers).await?;
    let Claims::Lms { platform, launch } = claims else { return Err(sign_ins::unknown().into()) };
    let request = launch.deep_linking.as_ref().ok_or_else(sign_ins::unknown)?;
    let account =
        caller.account.filter(|it| Some(&it.id) == sign_in.person.as_ref()).ok_or_else(Error::signed_out)?;
    let entrance = Entrance::find(db, &platform, &launch).await?;
    let context = entrance.taught_by(db, &account).await?;
    let chosen = match fields.get("assignment") {
        Some(assignment) => Some(columns::resource(db, &context.course, assignment).await?),
        None => None,
    };
    let (platform, key) = (&entrance.sender.platform, super::key(&app).await?);
    let answer = request.answer(platform, &launch.deployment, key, &own_url(&site, LAUNCH), chosen.as_ref());
    columns::seek_soon(db, &context.id).await?;
    let form = format!(
        r#"<form method="post" action="{}"><input type="hidden" name="JWT" value="{answer}"><button class="button primary">Continue</button></form>"#,
        escaped(platform.allowed(&request.deep_link_return_url)?.as_str())
    );
    let kept = [sign_in.end(db).await?, (header::CACHE_CONTROL, "no-store".into())];
    Ok((kept, notice::page("Back to your LMS", "It finishes the link.", &form)).into_response())
}
