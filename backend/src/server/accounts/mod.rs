//! Accounts: signing in, passwords, one-time links and API tokens.

pub mod links;
mod passwords;
pub mod secrets;
pub mod sessions;
mod tokens;

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use utoipa_axum::routes;
use warpschool_classroom_api::{Account, Rename};

pub use self::passwords::Passwords;
use super::access::{Access, Person, Routes};
use super::error::{Error, Reply};
use super::extract::Body;
use super::{App, text};
use crate::store::{Cursor, Db, Read, new_id, now, sql};

/// The columns that an [`Account`] is read from.
macro_rules! account_columns {
    () => {
        "people.id, people.name, email, people.login, is_administrator, may_teach,
         CASE WHEN password_hash IS NULL AND NOT EXISTS (SELECT 1 FROM identities WHERE identities.person = people.id)
              THEN 0 ELSE 1 END, is_self_made"
    };
}
pub(crate) use account_columns;

impl Read for Account {
    fn read(row: &mut Cursor) -> anyhow::Result<Self> {
        let (id, name, email, login, is_administrator, may_teach, is_active, is_self_made) = row.read()?;
        Ok(Self { id, name, email, login, is_administrator, may_teach, is_active, is_self_made })
    }
}

pub fn routes(routes: Routes) -> Routes {
    routes
        .route(Access::Anyone, routes!(sessions::session, sessions::sign_in, sessions::sign_out))
        .route(Access::Anyone, routes!(sessions::sign_up))
        .route(Access::Anyone, routes!(links::read))
        .route(Access::Anyone, routes!(links::take))
        .route(Access::SignedIn, routes!(rename))
        .route(Access::SignedIn, routes!(sessions::change_password))
        .route(Access::SignedIn, routes!(tokens::list, tokens::create))
        .route(Access::SignedIn, routes!(tokens::revoke))
}

pub async fn by_id(db: &mut Db, id: &str) -> Result<Account, Error> {
    let find = sql!(concat!("SELECT ", account_columns!(), " FROM people WHERE id = $1"), id);
    find.maybe(db).await?.ok_or_else(|| Error::not_found("There is no such person."))
}

/// By address or login, in any letter case.
pub async fn by_handle(db: &mut Db, handle: &str) -> anyhow::Result<Option<Account>> {
    let handle = handle.trim().to_lowercase();
    let find = concat!(
        "SELECT ",
        account_columns!(),
        " FROM people WHERE email = $1 OR login = $1 ORDER BY CASE WHEN email = $1 THEN 0 ELSE 1 END"
    );
    sql!(find, handle).maybe(db).await
}

/// Gives the account its id. It has no password yet.
pub async fn create(db: &mut Db, account: Account) -> Result<Account, Error> {
    if by_handle(db, account.handle()).await?.is_some() {
        return Err(Error::conflict(&format!("{} has an account already.", account.handle())));
    }
    let account = Account { id: new_id(), ..account };
    let insert =
        sql!(
        "INSERT INTO people (id, name, email, login, is_administrator, may_teach, is_self_made, created_at)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
        account.id, account.name, account.email, account.login,
        account.is_administrator, account.may_teach, account.is_self_made, now()
    );
    insert.run(db).await?;
    Ok(account)
}

/// Ends the account's sessions, revokes its tokens, and disconnects it from the campus and from LMSes.
pub async fn shut_out(db: &mut Db, person: &str) -> anyhow::Result<()> {
    sql!("DELETE FROM sessions WHERE person = $1", person).run(db).await?;
    sql!("DELETE FROM api_tokens WHERE person = $1", person).run(db).await?;
    sql!("DELETE FROM identities WHERE person = $1", person).run(db).await.map(drop)
}

/// Changes the caller's name
#[utoipa::path(put, path = "/api/account/name", request_body = Rename, responses((status = 200, body = Account)))]
async fn rename(
    State(app): State<Arc<App>>,
    Person(account): Person,
    Body(change): Body<Rename>,
) -> Reply<Account> {
    let name = text::line("The name", &change.name)?;
    sql!("UPDATE people SET name = $1 WHERE id = $2", name, account.id).run(&mut app.store.db()).await?;
    Ok(Json(Account { name, ..account }))
}
