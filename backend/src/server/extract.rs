//! Reads the parts of a request, refusing in the shape of the error policy.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use axum::{Json, body};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;
use warpschool_api::{ErrorCode, MAX_SOURCE_BYTES};

use super::App;
use super::connections::PATIENCE_WHEN_STOPPING;
use super::error::Error;

const MAX_BODY_BYTES: usize = 2 << 20;
const MAX_FORM_BYTES: usize = 128 << 10;
const MAX_UPLOAD_BYTES: usize = 32 << 20;
/// A client that is cut off while it sends never reads the refusal, so this much is read and thrown away.
const MAX_DRAINED_BYTES: usize = 64 << 20;
/// For each 2 MB.
const BODY_TIME: Duration = Duration::from_secs(30);

/// A JSON body of bounded size.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<App>> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Error> {
        let (parts, body) = request.into_parts();
        let bytes = read(app, body, MAX_BODY_BYTES).await?.ok_or_else(|| {
            let (body, source) = (MAX_BODY_BYTES >> 20, MAX_SOURCE_BYTES >> 10);
            let message =
                format!("The request is too large: the limit is {body} MB, and {source} KB for one source.");
            Error::new(ErrorCode::TooLarge, message)
        })?;
        match Json::from_request(Request::from_parts(parts, bytes.into()), &()).await {
            Ok(Json(value)) => Ok(Self(value)),
            Err(refusal) => Err(Error::bad_request(&refusal.body_text())),
        }
    }
}

/// A body that is a file, of bounded size.
pub struct Upload(pub Vec<u8>);

impl FromRequest<Arc<App>> for Upload {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Error> {
        let message = format!("The file is too large: the limit is {} MB.", MAX_UPLOAD_BYTES >> 20);
        let bytes = read(app, request.into_body(), MAX_UPLOAD_BYTES).await?;
        bytes.map(Self).ok_or_else(|| Error::new(ErrorCode::TooLarge, message))
    }
}

/// The fields of a form that a browser posts, or of the query string.
pub struct Fields(pub HashMap<String, String>);

impl FromRequest<Arc<App>> for Fields {
    type Rejection = Error;

    async fn from_request(request: Request, app: &Arc<App>) -> Result<Self, Error> {
        let query = request.uri().query().unwrap_or_default().to_owned();
        let body = read(app, request.into_body(), MAX_FORM_BYTES).await?;
        let message = format!("The form is too large: the limit is {} KB.", MAX_FORM_BYTES >> 10);
        let body = body.ok_or_else(|| Error::new(ErrorCode::TooLarge, message))?;
        let fields = |bytes| url::form_urlencoded::parse(bytes).into_owned();
        Ok(Self(fields(query.as_bytes()).chain(fields(&body)).collect()))
    }
}

/// Absent where it is longer than the limit.
async fn read(app: &App, body: body::Body, limit: usize) -> Result<Option<Vec<u8>>, Error> {
    let (mut chunks, mut bytes, mut total) = (body.into_data_stream(), Vec::new(), 0);
    let reading = async {
        while total <= MAX_DRAINED_BYTES
            && let Some(chunk) = chunks.next().await
        {
            let chunk = chunk.map_err(|_| Error::bad_request("The request broke off."))?;
            total += chunk.len();
            if total <= limit {
                bytes.extend_from_slice(&chunk);
            }
        }
        Ok((total <= limit).then_some(bytes))
    };
    let stopped = async {
        app.stopping.cancelled().await;
        tokio::time::sleep(PATIENCE_WHEN_STOPPING).await;
    };
    tokio::select! {
        read = tokio::time::timeout(BODY_TIME * limit.div_ceil(MAX_BODY_BYTES) as u32, reading) => {
            read.map_err(|_| Error::bad_request("The request took too long to arrive."))?
        }
        () = stopped => Err(Error::later(ErrorCode::Unavailable, "The server is stopping.", 5)),
    }
}

/// The query string.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Error> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        Ok(Self(query.map_err(|refusal| Error::bad_request(&refusal.body_text()))?.0))
    }
}

/// The parameters of the path, by name: `&path["person"]`.
pub struct Parameters(HashMap<String, String>);

impl Index<&str> for Parameters {
    type Output = str;

    fn index(&self, name: &str) -> &str {
        &self.0[name]
    }
}

impl<S: Send + Sync> FromRequestParts<S> for Parameters {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Error> {
        let path = Path::from_request_parts(parts, state).await;
        Ok(Self(path.map_err(|_| Error::not_found("The address is not text."))?.0))
    }
}

/// The `{id}` of a route. One that is not text is empty, and so names nothing.
pub struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Self::Rejection> {
        Ok(Self(Path::from_request_parts(parts, state).await.map(|Path(id)| id).unwrap_or_default()))
    }
}
