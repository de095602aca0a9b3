//! Requests to the server, and how they fail.

use std::pin::pin;

use futures::future::{Either, select};
use gloo_net::http::RequestBuilder;
pub use gloo_net::http::{Method, Response};
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::document;
use serde::Serialize;
use serde::de::DeserializeOwned;
use warpschool_api::{ApiError, ErrorCode};
use web_sys::AbortController;

/// How long the server may take over what needs no queue.
const QUICK_REPLY_SECONDS: u32 = 15;
/// How long a job may wait before we ask whether the server is there at all.
const HEARTBEAT_SECONDS: u32 = 3;
const HEARTBEAT_REPLY_SECONDS: u32 = 6;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ServerError {
    #[error("The server cannot be reached. Check your connection, then try again.")]
    Unreachable,
    #[error("The server gave a reply that this page cannot read (HTTP {0}). Try again, or reload the page.")]
    Unreadable(u16),
    #[error("This needs a Warpschool server, and this site is plain files. Only WGSL runs here.")]
    Absent,
    #[error("{}", .0.message)]
    Refused(ApiError),
}

impl ServerError {
    pub fn is_not_found(&self) -> bool {
        // A plain file server says so in its own words.
        *self == Self::Unreadable(404) || self.code() == Some(ErrorCode::NotFound)
    }

    pub fn code(&self) -> Option<ErrorCode> {
        if let Self::Refused(error) = self { Some(error.code) } else { None }
    }
}

pub type Result<T> = std::result::Result<T, ServerError>;

/// The site is one that `warpschool export` wrote: it can be read, and takes no job.
pub fn is_absent() -> bool {
    document().document_element().is_some_and(|root| root.has_attribute("data-exported"))
}

/// A future's output, unless it takes longer than this.
pub async fn within<T>(seconds: u32, future: impl Future<Output = T>) -> Option<T> {
    match select(pin!(future), TimeoutFuture::new(seconds * 1000)).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}

/// Text as one part of an address.
pub fn encoded(text: &str) -> String {
    js_sys::encode_uri_component(text).into()
}

pub async fn get<T: DeserializeOwned>(address: &str) -> Result<T> {
    let connection = Connection::default();
    let reply = async { read(connection.send(Method::GET, address, Body::None).await?).await };
    within(QUICK_REPLY_SECONDS, reply).await.unwrap_or(Err(ServerError::Unreachable))
}

/// Dropping the future closes its connection, which stops the server's work.
pub async fn send<T: DeserializeOwned>(method: Method, address: &str, body: Body) -> Result<T> {
    let connection = Connection::default();
    while_reachable(async { read(connection.send(method, address, body).await?).await }).await
}

/// A job may rightly wait long in a queue, so it has no time limit. It ends if the server stops answering.
pub async fn while_reachable<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    if is_absent() {
        return Err(ServerError::Absent);
    }
    let silence = async {
        loop {
            TimeoutFuture::new(HEARTBEAT_SECONDS * 1000).await;
            let connection = Connection::default();
            let reply =
                within(HEARTBEAT_REPLY_SECONDS, connection.send(Method::GET, "healthz", Body::None)).await;
            if matches!(reply, None | Some(Err(ServerError::Unreachable))) {
                return Err(ServerError::Unreachable);
            }
        }
    };
    select(pin!(job), pin!(silence)).await.factor_first().0
}

pub async fn bytes(response: &Response) -> Result<Vec<u8>> {
    response.binary().await.map_err(|_| ServerError::Unreachable)
}

/// An empty body reads as `()`.
pub fn parse<T: DeserializeOwned>(body: &[u8], status: u16) -> Result<T> {
    let json = if body.is_empty() { b"null" } else { body };
    serde_json::from_slice(json).map_err(|_| ServerError::Unreadable(status))
}

async fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    parse(&bytes(&response).await?, response.status())
}

pub enum Body {
    None,
    Json(String),
    File(js_sys::Uint8Array),
}

impl Body {
    pub fn json(value: &impl Serialize) -> Self {
        Self::Json(serde_json::to_string(value).expect("requests have text keys"))
    }
}

/// Its requests end when it is dropped.
pub struct Connection(AbortController);

impl Default for Connection {
    fn default() -> Self {
        Self(AbortController::new().expect("browsers with WebAssembly have AbortController"))
    }
}

impl Connection {
    pub async fn send(&self, method: Method, address: &str, body: Body) -> Result<Response> {
        let request = RequestBuilder::new(address).method(method).abort_signal(Some(&self.0.signal()));
        let request = match body {
            Body::None => request.build(),
            Body::Json(json) => request.header("content-type", "application/json").body(json),
            Body::File(bytes) => request.header("content-type", "application/octet-stream").body(bytes),
        };
        let response = async { request?.send().await }.await.map_err(|_| ServerError::Unreachable)?;
        if response.ok() { Ok(response) } else { Err(ServerError::Refused(read(response).await?)) }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.abort();
    }
}
