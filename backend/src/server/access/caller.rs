//! Who sent a request.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, header};
use cookie::Cookie;
use warpschool_api::ErrorCode;
use warpschool_classroom_api::Account;

use crate::server::accounts::{account_columns, secrets};
use crate::server::error::Error;
use crate::store::{Db, now, sql};

pub const SESSION_COOKIE: &str = "warpschool_session";

pub fn cookie_named(headers: &HeaderMap, name: &str) -> Option<String> {
    let lists = headers.get_all(header::COOKIE).iter().map(|list| String::from_utf8_lossy(list.as_bytes()));
    let cookie = lists.flat_map(Cookie::split_parse).flatten().find(|it| it.name() == name);
    cookie.map(|cookie| cookie.value().into())
}

#[derive(Debug, Clone, Default)]
pub struct Caller {
    /// Absent for a visitor.
    pub account: Option<Account>,
    /// The hash of the session's secret. A script's token has none.
    pub session: Option<String>,
    /// The course that the session views as a student.
    pub student_view: Option<String>,
}

impl Caller {
    pub async fn identify(db: &mut Db, headers: &HeaderMap) -> Result<Self, Error> {
        // Other schemes belong to a proxy in front of the server.
        let authorization =
            headers.get(header::AUTHORIZATION).and_then(|it| it.to_str().ok()?.split_once(' '));
        if let Some((_, token)) = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
            let find = sql!(
                concat!(
                    "SELECT ",
                    account_columns!(),
                    " FROM api_tokens JOIN people ON people.id = person WHERE secret = $1"
                ),
                secrets::hash(token.trim())
            );
            let unknown = || Error::new(ErrorCode::SignedOut, "This API token is unknown, or was revoked.");
            return Ok(Self { account: Some(find.maybe(db).await?.ok_or_else(unknown)?), ..Self::default() });
        }
        let Some(session) = cookie_named(headers, SESSION_COOKIE).map(|secret| secrets::hash(&secret)) else {
            return Ok(Self::default());
        };
        let find = sql!(
            concat!(
                "SELECT ",
                account_columns!(),
                ", student_view FROM sessions JOIN people ON people.id = person
                 WHERE secret = $1 AND expires_at > $2"
            ),
            session,
            now()
        );
        let caller =
            |(account, student_view)| Self { account: Some(account), session: Some(session), student_view };
        Ok(find.maybe(db).await?.map(caller).unwrap_or_default())
    }

    /// For what a stolen token must not be able to do.
    pub fn require_session(&self) -> Result<&str, Error> {
        self.session
            .as_deref()
            .ok_or_else(|| Error::forbidden("This needs a browser's sign-in, not an API token."))
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        Ok(parts.extensions.get().cloned().unwrap_or_default())
    }
}

/// A caller who is signed in.
pub struct Person(pub Account);

impl<S: Sync> FromRequestParts<S> for Person {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let account = parts.extensions.get::<Caller>().and_then(|caller| caller.account.clone());
        account.map(Self).ok_or_else(Error::signed_out)
    }
}
