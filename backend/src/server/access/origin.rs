//! Refuses requests that another site's page has the browser make (CSRF).
//!
//! Browsers say where a request comes from in headers that no page can set. A script sends neither header, and
//! has no one else's cookie.

use axum::http::header;
use axum::http::request::Parts;
use url::Url;

use crate::server::error::Error;

pub fn refuse_other_sites(request: &Parts, public_url: Option<&Url>) -> Result<(), Error> {
    let text = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_ours = match (text("sec-fetch-site"), text("origin")) {
        _ if request.method.is_safe() => true,
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        // A proxy may have changed `Host`.
        (None, Some(origin))
            if public_url.is_some_and(|url| url.origin().ascii_serialization() == origin) =>
        {
            true
        }
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(header::HOST.as_str()))
        }
        (None, None) => true,
    };
    is_ours.then_some(()).ok_or_else(|| Error::forbidden("This request came from another site's page."))
}
