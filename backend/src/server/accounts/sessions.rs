//! Signing up, in and out.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use warpschool_classroom_api::{Account, PasswordChange, Role, Session, SignIn, SignUp};

use super::secrets;
use crate::server::access::{Caller, Person, SESSION_COOKIE};
use crate::server::courses::{joining, members};
use crate::server::error::{Error, Reply};
use crate::server::extract::Body;
use crate::server::visitors::Visitor;
use crate::server::{App, text};
use crate::store::{Db, now, sql};

const LIFE: Duration = Duration::days(30);

/// Who is signed in
#[utoipa::path(get, path = "/api/session", responses((status = 200, body = Session)))]
pub async fn session(caller: Caller) -> Json<Session> {
    Json(Session { account: caller.account })
}

/// Signs in, and sets the session's cookie
#[utoipa::path(post, path = "/api/session", request_body = SignIn, responses((status = 200, body = Session)))]
pub async fn sign_in(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Body(SignIn { handle, password }): Body<SignIn>,
) -> Result<Response, Error> {
    let handle = text::line("The address or login", &handle)?.to_lowercase();
    let account = super::by_handle(&mut app.store.db(), &handle).await?;
    let id = account.as_ref().map_or(&handle, |account| &account.id);
    let hash = check_password(&app, id, password, visitor).await?;
    let wrong =
        || Error::forbidden("The address, login or password is wrong. New here? Use your invitation link.");
    let (account, hash) = account.zip(hash).ok_or_else(wrong)?;
    let mut db = app.store.begin().await?;
    // A reset may have come while the password was being checked.
    let unchanged = sql!("SELECT id FROM people WHERE id = $1 AND password_hash = $2", account.id, hash);
    unchanged.maybe::<String>(&mut db).await?.ok_or_else(wrong)?;
    begin(db, account, &headers).await
}

/// The hash that the password matches, if it does.
async fn check_password(
    app: &App,
    person: &str,
    password: String,
    visitor: Visitor,
) -> Result<Option<String>, Error> {
    app.passwords.note_guess(&app.store, person, visitor.network).await?;
    let find = sql!("SELECT password_hash FROM people WHERE id = $1", person);
    let hash = find.maybe::<Option<String>>(&mut app.store.db()).await?.flatten();
    let is_right = app.passwords.matches(password, hash.clone()).await?;
    Ok(hash.filter(|_| is_right))
}

/// Ends the session
#[utoipa::path(delete, path = "/api/session", responses((status = 200, body = Session)))]
pub async fn sign_out(
    State(app): State<Arc<App>>,
    caller: Caller,
    headers: HeaderMap,
) -> Result<Response, Error> {
    sql!("DELETE FROM sessions WHERE secret = $1", caller.session).run(&mut app.store.db()).await?;
    Ok(with_cookie(cookie("", Duration::ZERO, &headers), None))
}

/// Makes a student's account with a course's join code, and signs in
#[utoipa::path(post, path = "/api/accounts", request_body = SignUp, responses((status = 200, body = Session)))]
pub async fn sign_up(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Body(form): Body<SignUp>,
) -> Result<Response, Error> {
    app.passwords.note_try(visitor.network)?;
    let course = joining::course_of(&mut app.store.db(), &form.join_code).await?;
    let (name, email) = (text::line("The name", &form.name)?, text::address(&form.email)?);
    let hash = app.passwords.hash(form.password).await?;
    let mut db = app.store.begin().await?;
    // The whole class knows the code, so it must not open an account that a roster made for someone.
    if let Some(known) = super::by_handle(&mut db, &email).await? {
        return Err(Error::conflict(match known.is_active {
            true => "This address has an account already. Sign in, then enter the code.",
            false => "This address is on a class list already. Ask your instructor for your invitation link.",
        }));
    }
    let account =
        Account { name, email: Some(email), is_active: true, is_self_made: true, ..Account::default() };
    let account = super::create(&mut db, account).await?;
    set_password(&mut db, &account.id, &hash).await?;
    members::enrol(&mut db, &course, &account.id, Role::Student).await?;
    begin(db, account, &headers).await
}

/// Changes the caller's password, and ends their other sessions
#[utoipa::path(put, path = "/api/account/password", request_body = PasswordChange, responses((status = 200)))]
pub async fn change_password(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    caller: Caller,
    Person(account): Person,
    Body(PasswordChange { old, new }): Body<PasswordChange>,
) -> Reply<()> {
    let session = caller.require_session()?;
    let wrong = || Error::forbidden("The present password is wrong.");
    check_password(&app, &account.id, old, visitor).await?.ok_or_else(wrong)?;
    let hash = app.passwords.hash(new).await?;
    let mut db = app.store.begin().await?;
    set_password(&mut db, &account.id, &hash).await?;
    sql!("DELETE FROM sessions WHERE person = $1 AND secret <> $2", account.id, session).run(&mut db).await?;
    Ok(Json(db.commit().await?))
}

/// Also voids the person's unused links.
pub async fn set_password(db: &mut Db, person: &str, hash: &str) -> Result<(), Error> {
    sql!("UPDATE people SET password_hash = $1 WHERE id = $2", hash, person).run(db).await?;
    sql!("DELETE FROM links WHERE person = $1", person).run(db).await?;
    Ok(())
}

/// Commits, with a new session.
pub async fn begin(mut db: Db, account: Account, request: &HeaderMap) -> Result<Response, Error> {
    let cookie = open(&mut db, &account.id, request).await?;
    db.commit().await?;
    Ok(with_cookie(cookie, Some(account)))
}

/// Stores a new session, and gives its cookie.
pub async fn open(db: &mut Db, person: &str, request: &HeaderMap) -> anyhow::Result<String> {
    let (secret, expires_at) = (secrets::new(), now() + LIFE.whole_seconds() * 1000);
    let insert = "INSERT INTO sessions (secret, person, expires_at) VALUES ($1, $2, $3)";
    sql!(insert, secrets::hash(&secret), person, expires_at).run(db).await?;
    Ok(cookie(&secret, LIFE, request))
}

fn with_cookie(cookie: String, account: Option<Account>) -> Response {
    ([(header::SET_COOKIE, cookie)], Json(Session { account })).into_response()
}

fn cookie(secret: &str, life: Duration, request: &HeaderMap) -> String {
    // TLS ends at a proxy, so only the browser and the proxy know of it.
    let says_https = |name| request.get(name).is_some_and(|value| value.as_bytes().starts_with(b"https"));
    let cookie = Cookie::build((SESSION_COOKIE, secret))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(says_https("origin") || says_https("x-forwarded-proto"))
        .max_age(life);
    cookie.to_string()
}
