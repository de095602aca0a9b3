//! One-time links that set a password: the first administrator's, invitations and resets.
//!
//! The secret is the address's fragment, which no browser sends, so it stays out of proxies' logs.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::{Extension, Json};
use warpschool_classroom_api::{Account, Link, LinkQuestion, LinkUse, Session};

use super::{secrets, sessions};
use crate::server::error::{Error, Reply};
use crate::server::extract::Body;
use crate::server::visitors::Visitor;
use crate::server::{App, text};
use crate::store::{Db, Store, now, sql};

const DAY: i64 = 24 * 3600 * 1000;
const INVITATION_DAYS: i64 = 30;
const RESET_DAYS: i64 = 2;

async fn add(db: &mut Db, person: Option<&str>, issuer: Option<&str>, days: i64) -> anyhow::Result<Link> {
    let (secret, expires_at) = (secrets::new(), now() + days * DAY);
    let insert = "INSERT INTO links (secret, person, issuer, expires_at) VALUES ($1, $2, $3, $4)";
    sql!(insert, secrets::hash(&secret), person, issuer, expires_at).run(db).await?;
    Ok(Link { path: format!("/welcome#{secret}"), expires_at })
}

/// A link would end the account's other sign-ins, for a password that is of no use without a handle.
pub fn require_handle(account: &Account) -> Result<(), Error> {
    if account.handle().is_empty() {
        return Err(Error::conflict(
            "This account has no address or login to go with a password, so it signs in through the \
             campus or an LMS. An administrator can give it an address.",
        ));
    }
    Ok(())
}

/// `instructor` is absent where an administrator issues it.
pub async fn issue(db: &mut Db, account: &Account, instructor: Option<&str>) -> anyhow::Result<Link> {
    add(db, Some(&account.id), instructor, if account.is_active { RESET_DAYS } else { INVITATION_DAYS }).await
}

/// While there is no administrator, a link that creates one. It replaces that of an earlier start, unless that may
/// be the link of another server which still runs.
pub async fn for_first_administrator(store: &Store) -> anyhow::Result<Option<Link>> {
    let mut db = store.begin().await?;
    if sql!("SELECT COUNT(*) FROM people WHERE is_administrator = 1").one::<u32>(&mut db).await? > 0 {
        return Ok(None);
    }
    if !store.is_shared() {
        sql!("DELETE FROM links WHERE person IS NULL").run(&mut db).await?;
    }
    let link = add(&mut db, None, None, INVITATION_DAYS).await?;
    db.commit().await?;
    Ok(Some(link))
}

/// Whoever holds a link can take the account, so an instructor gets none that opens more than their own courses.
/// A student's first invitation is the exception: any of the student's instructors may have to give it.
pub async fn instructor_may_issue(db: &mut Db, instructor: &str, account: &Account) -> anyhow::Result<bool> {
    let other_roles = sql!(
        "SELECT role FROM members WHERE person = $1 AND course NOT IN
         (SELECT course FROM members WHERE person = $2 AND role = 'instructor' AND is_dropped = 0)",
        account.id,
        instructor
    );
    let other_roles: Vec<String> = other_roles.all(db).await?;
    let is_harmless = other_roles.iter().all(|role| role == "student" && !account.is_active);
    Ok(is_harmless && !account.is_administrator && !account.may_teach)
}

/// The link's account, which the first administrator's lacks.
async fn open(db: &mut Db, token: &str) -> Result<Option<Account>, Error> {
    let spent =
        || Error::not_found("This link was used already, has expired, or is not whole. Ask for a new one.");
    let find = "SELECT person, issuer FROM links WHERE secret = $1 AND expires_at > $2";
    let link = sql!(find, secrets::hash(token.trim()), now()).maybe(db).await?;
    let (Some::<String>(person), issuer): (_, Option<String>) = link.ok_or_else(spent)? else {
        return Ok(None);
    };
    let account = super::by_id(db, &person).await?;
    match issuer {
        Some(issuer) if !instructor_may_issue(db, &issuer, &account).await? => Err(spent()),
        _ => Ok(Some(account)),
    }
}

/// Whose a link is. That of the first administrator is nobody's yet
#[utoipa::path(post, path = "/api/links/read", request_body = LinkQuestion, responses((status = 200, body = Session)))]
pub async fn read(State(app): State<Arc<App>>, Body(link): Body<LinkQuestion>) -> Reply<Session> {
    Ok(Json(Session { account: open(&mut app.store.db(), &link.token).await? }))
}

/// Spends a link: sets the password, closes every other way into the account, and signs in
#[utoipa::path(post, path = "/api/links/use", request_body = LinkUse, responses((status = 200, body = Session)))]
pub async fn take(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    headers: HeaderMap,
    Body(form): Body<LinkUse>,
) -> Result<Response, Error> {
    app.passwords.note_try(visitor.network)?;
    open(&mut app.store.db(), &form.token).await?;
    let hash = app.passwords.hash(form.password).await?;
    let mut db = app.store.begin().await?;
    // Again, since two may have come with the same link.
    let known = open(&mut db, &form.token).await?;
    let name = form.name.or(known.as_ref().map(|account| account.name.clone()));
    let name = text::line("The name", &name.unwrap_or_default())?;
    let account = match known {
        Some(account) => account,
        None => {
            let email = Some(text::address(&form.email.unwrap_or_default())?);
            sql!("DELETE FROM links WHERE person IS NULL").run(&mut db).await?;
            super::create(
                &mut db,
                Account { email, is_administrator: true, may_teach: true, ..Account::default() },
            )
            .await?
        }
    };
    sessions::set_password(&mut db, &account.id, &hash).await?;
    sql!("UPDATE people SET name = $1, is_self_made = 0 WHERE id = $2", name, account.id)
        .run(&mut db)
        .await?;
    super::shut_out(&mut db, &account.id).await?;
    sessions::begin(db, Account { name, is_active: true, is_self_made: false, ..account }, &headers).await
}
