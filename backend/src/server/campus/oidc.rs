//! Campus sign-in by OpenID Connect.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::{Extension, Json};
use clap::builder::NonEmptyStringValueParser;
use url::{Position, Url};
use warpschool_campus::http::{excerpt, secure_url};
use warpschool_campus::oidc::{Attempt, Provider, Registration};
use warpschool_classroom_api::SignInMethods;

use super::notice::Stop;
use super::sign_ins::{self, Claims, SignIn, Start};
use crate::server::App;
use crate::server::accounts::secrets;
use crate::server::error::Error;
use crate::server::extract::Fields;
use crate::server::site::Site;
use crate::server::visitors::Visitor;

const MAX_NEXT_BYTES: usize = 2000;

#[derive(clap::Args)]
#[group(id = "oidc")]
#[command(next_help_heading = "Campus sign-in")]
pub struct Settings {
    /// The issuer of an OpenID Connect provider, exactly as its tokens name it
    #[arg(long, value_name = "URL", value_parser = issuer, requires = "oidc_client_id")]
    oidc_issuer: Option<String>,
    /// The client id that the provider gave this server
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new(), requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// The client's secret
    #[arg(long, value_name = "SECRET", hide_env_values = true, requires = "oidc_issuer")]
    oidc_client_secret: Option<String>,
    /// The words on the sign-in page's button
    #[arg(long, value_name = "TEXT", default_value = "Sign in with your campus account")]
    oidc_label: String,
    /// The claim that holds a person's login or address. Name only one that users cannot change
    #[arg(long, value_name = "CLAIM", requires = "oidc_issuer")]
    oidc_login_claim: Option<String>,
}

/// It stays as it was typed, since a final slash makes another issuer.
fn issuer(text: &str) -> Result<String, &'static str> {
    let url = secure_url(text)?;
    if url.query().is_some() || url.fragment().is_some() || url.path().contains("/.well-known/") {
        return Err("it must be the issuer alone, with no query and no /.well-known/");
    }
    Ok(text.trim().into())
}

pub struct Campus {
    provider: Provider,
    label: String,
}

impl Campus {
    pub fn new(settings: &Settings) -> Option<Self> {
        let provider = Provider::new(Registration {
            issuer: settings.oidc_issuer.clone()?,
            client_id: settings.oidc_client_id.clone()?,
            client_secret: settings.oidc_client_secret.clone(),
            login_claim: settings.oidc_login_claim.clone(),
        });
        Some(Self { provider, label: settings.oidc_label.clone() })
    }
}

fn provider(app: &App) -> Result<&Provider, Error> {
    let campus = app.campus.as_ref().ok_or_else(|| Error::not_found("This server has no campus sign-in."))?;
    Ok(&campus.provider)
}

/// PKCE's verifier follows from the state, so it needs no storing.
fn verifier(app: &App, state: &str) -> String {
    secrets::hash(&format!("pkce {state} {}", hex::encode(app.secret)))
}

fn attempt<'a>(site: &Url, nonce: &'a str, verifier: &'a str) -> Attempt<'a> {
    Attempt { redirect: site.join("/oidc/callback").expect("it is a path"), nonce, verifier }
}

/// The path of a page of this site. Any other address gives none.
fn own_page(site: &Url, address: &str) -> Option<String> {
    let url = site.join(address).ok().filter(|url| url.origin() == site.origin())?;
    let path = &url[Position::BeforePath..];
    (path.starts_with('/') && !path.starts_with("//") && path.len() <= MAX_NEXT_BYTES).then(|| path.into())
}

/// The ways to sign in, besides a password
#[utoipa::path(get, path = "/api/sign-in-methods", responses((status = 200, body = SignInMethods)))]
pub async fn methods(State(app): State<Arc<App>>) -> Json<SignInMethods> {
    Json(SignInMethods { campus: app.campus.as_ref().map(|campus| campus.label.clone()) })
}

/// Sends the browser to the campus's provider
#[utoipa::path(
    get,
    path = "/oidc/login",
    params(("next" = Option<String>, Query, description = "The page of this site to open afterwards")),
    responses((status = 303))
)]
pub async fn login(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    Site(site): Site,
    Fields(fields): Fields,
) -> Result<Response, Stop> {
    let (provider, start) = (provider(&app)?, Start::random());
    app.passwords.note_try(visitor.network)?;
    let verifier = verifier(&app, &start.state);
    let address = provider.start(&attempt(&site, &start.nonce, &verifier), &start.state).await;
    let address = address.map_err(|mut failure| {
        tracing::warn!(cause = failure.message, "the campus's provider cannot be used");
        failure.message = format!("The campus's sign-in is not available. {failure} A password still works.");
        failure
    })?;
    let next = fields.get("next").and_then(|next| own_page(&site, next));
    Ok(start.leave_for(&address, &mut app.store.db(), None, next.as_deref()).await?)
}

/// Where the provider sends the browser back to
#[utoipa::path(get, path = "/oidc/callback", responses((status = 303)))]
pub async fn callback(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    Site(site): Site,
    headers: HeaderMap,
    Fields(fields): Fields,
) -> Result<Response, Stop> {
    let (provider, db) = (provider(&app)?, &mut app.store.db());
    if let Some(error) = fields.get("error") {
        let words = excerpt(fields.get("error_description").unwrap_or(error));
        return Err(Error::forbidden(&format!("The campus's provider did not sign you in: {words}.")).into());
    }
    app.passwords.note_try(visitor.network)?;
    let sign_in = SignIn::by_state(db, fields.get("state")).await?;
    sign_in.require_own_browser(&headers)?;
    let code = fields.get("code").filter(|_| sign_in.platform.is_none()).ok_or_else(sign_ins::unknown)?;
    let verifier = verifier(&app, &fields["state"]);
    let user = provider.finish(&attempt(&site, &sign_in.nonce, &verifier), code).await?;
    Ok(sign_in.accept(db, &Claims::Campus { issuer: provider.registration.issuer.clone(), user }).await?)
}
