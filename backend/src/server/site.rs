//! The address by which users reach the server.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use url::Url;

use super::App;
use super::error::Error;

/// `--public-url`, or else the request's `Host` over HTTP. Its path is `/`.
pub struct Site(pub Url);

impl FromRequestParts<Arc<App>> for Site {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Error> {
        let asked_for = || parse(&format!("http://{}", parts.headers.get(header::HOST)?.to_str().ok()?)).ok();
        let site = app.public_url.clone().or_else(asked_for);
        site.map(Self).ok_or_else(|| Error::bad_request("The request names no host."))
    }
}

pub fn parse(text: &str) -> Result<Url, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("it must be an address that starts with https:// or http://")?;
    let is_bare = url.as_str() == format!("{}/", url.origin().ascii_serialization());
    is_bare
        .then_some(url)
        .ok_or("it must be a scheme, a host and a port alone: the site is at the host's root")
}
