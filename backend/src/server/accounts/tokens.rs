//! API tokens, with which a script acts as their owner.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use warpschool_classroom_api::{ApiToken, Rename};

use super::secrets;
use crate::server::access::{Caller, Person};
use crate::server::error::{Error, Reply};
use crate::server::extract::{Body, Id};
use crate::server::{App, text};
use crate::store::{new_id, now, sql};

const MAX_TOKENS: u32 = 50;

/// The caller's API tokens, without their secrets
#[utoipa::path(get, path = "/api/account/tokens", responses((status = 200, body = Vec<ApiToken>)))]
pub async fn list(State(app): State<Arc<App>>, Person(account): Person) -> Reply<Vec<ApiToken>> {
    let find =
        sql!("SELECT id, name, created_at FROM api_tokens WHERE person = $1 ORDER BY created_at", account.id);
    let token = |(id, name, created_at)| ApiToken { id, name, created_at, secret: None };
    Ok(Json(find.all(&mut app.store.db()).await?.into_iter().map(token).collect()))
}

/// Makes an API token, and gives its secret this once
#[utoipa::path(post, path = "/api/account/tokens", request_body = Rename, responses((status = 200, body = ApiToken)))]
pub async fn create(
    State(app): State<Arc<App>>,
    caller: Caller,
    Person(account): Person,
    Body(Rename { name }): Body<Rename>,
) -> Reply<ApiToken> {
    caller.require_session()?;
    let (id, name, created_at) = (new_id(), text::line("The token's name", &name)?, now());
    let secret = format!("warpschool_{}", secrets::new());
    let mut db = app.store.begin().await?;
    if sql!("SELECT COUNT(*) FROM api_tokens WHERE person = $1", account.id).one::<u32>(&mut db).await?
        >= MAX_TOKENS
    {
        return Err(Error::bad_request(&format!(
            "You have {MAX_TOKENS} tokens, which is the limit. Revoke one first."
        )));
    }
    let insert = "INSERT INTO api_tokens (id, secret, person, name, created_at) VALUES ($1, $2, $3, $4, $5)";
    sql!(insert, id, secrets::hash(&secret), account.id, name, created_at).run(&mut db).await?;
    db.commit().await?;
    Ok(Json(ApiToken { id, name, created_at, secret: Some(secret) }))
}

/// Revokes an API token
#[utoipa::path(delete, path = "/api/account/tokens/{id}", responses((status = 200)))]
pub async fn revoke(State(app): State<Arc<App>>, Person(account): Person, Id(id): Id) -> Reply<()> {
    match sql!("DELETE FROM api_tokens WHERE id = $1 AND person = $2", id, account.id)
        .run(&mut app.store.db())
        .await?
    {
        0 => Err(Error::not_found("You have no such token.")),
        _ => Ok(Json(())),
    }
}
