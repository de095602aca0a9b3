//! Reads the parts of a request, refusing in the shape of the error policy.

use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::{Json, body};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use warpschool_api::{ErrorCode, MAX_SOURCE_BYTES};

use super::error::Error;

const MAX_BODY_BYTES: usize = 2 << 20;
/// A client that is cut off while it sends never reads the refusal, so this much is read and thrown away.
const MAX_DRAINED_BYTES: usize = 64 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);

/// A JSON body of bounded size.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self, Error> {
        let (parts, body) = request.into_parts();
        let too_slow = |_| Error::new(ErrorCode::BadRequest, "The request took too long to arrive.");
        let bytes = tokio::time::timeout(BODY_TIME, read(body)).await.map_err(too_slow)??;
        match Json::from_request(Request::from_parts(parts, bytes.into()), &()).await {
            Ok(Json(value)) => Ok(Self(value)),
            Err(refusal) => Err(Error::new(ErrorCode::BadRequest, refusal.body_text())),
        }
    }
}

async fn read(body: body::Body) -> Result<Vec<u8>, Error> {
    let (mut chunks, mut bytes, mut total) = (body.into_data_stream(), Vec::new(), 0);
    while total <= MAX_DRAINED_BYTES
        && let Some(chunk) = chunks.next().await
    {
        let chunk = chunk.map_err(|_| Error::new(ErrorCode::BadRequest, "The request broke off."))?;
        total += chunk.len();
        if total <= MAX_BODY_BYTES {
            bytes.extend_from_slice(&chunk);
        }
    }
    if total > MAX_BODY_BYTES {
        let (body, source) = (MAX_BODY_BYTES >> 20, MAX_SOURCE_BYTES >> 10);
        let message =
            format!("The request is too large: the limit is {body} MB, and {source} KB for one source.");
        return Err(Error::new(ErrorCode::TooLarge, message));
    }
    Ok(bytes)
}

/// The `{id}` of a route. One that is not text is empty, and so names nothing.
pub struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Self::Rejection> {
        Ok(Self(Path::from_request_parts(parts, state).await.map(|Path(id)| id).unwrap_or_default()))
    }
}
