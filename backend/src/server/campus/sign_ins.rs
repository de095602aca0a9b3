//! A sign-in under way, which belongs to one browser and is good for one token.
//!
//! An LMS posts its token from its own site, so no cookie comes with it. The reply therefore holds a new ticket, and
//! the sign-in goes on only in a browser that has both: the cookie from its start, and the ticket from its end.

use std::sync::Arc;
use std::time::Duration;

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use serde::{Deserialize, Serialize};
use url::Url;
use warpschool_campus::User;
use warpschool_campus::lti::Launch;

use crate::server::App;
use crate::server::access::cookie_named;
use crate::server::accounts::secrets;
use crate::server::error::{self, Error};
use crate::store::{Cursor, Db, Json, Read, now, sql};

const LIFE: Duration = Duration::from_secs(1800);

/// What a valid token said.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Claims {
    Campus { issuer: String, user: User },
    Lms { platform: String, launch: Box<Launch> },
}

pub struct SignIn {
    /// The hash.
    state: String,
    browser: String,
    pub platform: Option<String>,
    pub nonce: String,
    pub next_page: Option<String>,
    is_spent: bool,
    pub person: Option<String>,
}

macro_rules! sign_in_where {
    ($column:literal) => {
        concat!(
            "SELECT state, browser, platform, nonce, next_page, ticket, person, claims FROM sign_ins
             WHERE expires_at > $2 AND ",
            $column,
            " = $1"
        )
    };
}

impl Read for SignIn {
    fn read(row: &mut Cursor) -> anyhow::Result<Self> {
        let (state, browser, platform, nonce, next_page, ticket, person) = row.read()?;
        let is_spent = Option::<String>::is_some(&ticket);
        Ok(Self { state, browser, platform, nonce, next_page, is_spent, person })
    }
}

/// The secrets of a sign-in that is about to start.
pub struct Start {
    pub state: String,
    pub nonce: String,
}

impl Start {
    pub fn random() -> Self {
        Self { state: secrets::new(), nonce: secrets::new() }
    }

    /// Stores it, and sends the browser off.
    pub async fn leave_for(
        self,
        address: &Url,
        db: &mut Db,
        platform: Option<&str>,
        next_page: Option<&str>,
    ) -> Result<Response, Error> {
        let (state, browser) = (secrets::hash(&self.state), secrets::new());
        let insert = "INSERT INTO sign_ins (state, browser, platform, nonce, next_page, expires_at)
                      VALUES ($1, $2, $3, $4, $5, $6)";
        let expires_at = now() + LIFE.as_millis() as i64;
        sql!(insert, state, secrets::hash(&browser), platform, self.nonce, next_page, expires_at)
            .run(db)
            .await?;
        Ok(([(header::SET_COOKIE, cookie(&state, &browser, LIFE))], Redirect::to(address.as_str()))
            .into_response())
    }
}

/// Each sign-in has its own, since tabs may start several at once.
fn cookie_name(state: &str) -> String {
    format!("warpschool_sign_in_{}", &state[..8])
}

fn cookie(state: &str, secret: &str, life: Duration) -> String {
    let cookie =
        Cookie::build((cookie_name(state), secret)).path("/").http_only(true).same_site(SameSite::Lax);
    cookie.max_age(cookie::time::Duration::seconds(life.as_secs() as i64)).to_string()
}

pub fn unknown() -> Error {
    let minutes = LIFE.as_secs() / 60;
    Error::bad_request(&format!(
        "This sign-in was not started here, or has expired: one lasts {minutes} minutes."
    ))
}

fn replayed() -> Error {
    Error::forbidden("This sign-in was used already, and a replay is refused.")
}

impl SignIn {
    /// One that still waits for its token.
    pub async fn by_state(db: &mut Db, state: Option<&String>) -> Result<Self, Error> {
        let find = sql!(sign_in_where!("state"), secrets::hash(state.ok_or_else(unknown)?), now());
        let sign_in: Self = find.maybe(db).await?.ok_or_else(unknown)?;
        if sign_in.is_spent { Err(replayed()) } else { Ok(sign_in) }
    }

    pub async fn by_ticket(db: &mut Db, ticket: &str, request: &HeaderMap) -> Result<(Self, Claims), Error> {
        let find = sql!(sign_in_where!("ticket"), secrets::hash(ticket), now());
        let (sign_in, claims): (Self, Option<Json<Claims>>) = find.maybe(db).await?.ok_or_else(unknown)?;
        let Json(claims) = claims.ok_or_else(replayed)?;
        sign_in.require_own_browser(request)?;
        Ok((sign_in, claims))
    }

    pub fn require_own_browser(&self, request: &HeaderMap) -> Result<(), Error> {
        match cookie_named(request, &cookie_name(&self.state)) {
            Some(secret) if secrets::hash(&secret) == self.browser => Ok(()),
            _ => Err(Error::forbidden(
                "This sign-in was started in another browser, or this one did not keep its cookie.",
            )),
        }
    }

    /// Spends the nonce, and sends the browser on with its ticket.
    pub async fn accept(self, db: &mut Db, claims: &Claims) -> Result<Response, Error> {
        let ticket = secrets::new();
        let spend = "UPDATE sign_ins SET ticket = $1, claims = $2 WHERE state = $3 AND ticket IS NULL";
        match sql!(spend, secrets::hash(&ticket), Json(claims), self.state).run(db).await? {
            0 => Err(replayed()),
            _ => Ok(Redirect::to(&format!("/arrival?ticket={ticket}")).into_response()),
        }
    }

    pub async fn note_person(&self, db: &mut Db, person: &str) -> anyhow::Result<()> {
        sql!("UPDATE sign_ins SET person = $1 WHERE state = $2", person, self.state).run(db).await.map(drop)
    }

    /// Voids the ticket, and gives the header that removes the cookie.
    pub async fn end(&self, db: &mut Db) -> anyhow::Result<(header::HeaderName, String)> {
        sql!("UPDATE sign_ins SET claims = NULL WHERE state = $1", self.state).run(db).await?;
        Ok((header::SET_COOKIE, cookie(&self.state, "", Duration::ZERO)))
    }
}

pub async fn keep_pruning(app: Arc<App>) {
    loop {
        let pruned = sql!("DELETE FROM sign_ins WHERE expires_at < $1", now()).run(&mut app.store.db()).await;
        pruned.map(drop).unwrap_or_else(error::log);
        tokio::time::sleep(LIFE / 6).await;
    }
}
