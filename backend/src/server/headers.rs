//! The security headers of every reply.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::Response;
use cookie::Cookie;

use super::App;

/// All that an exported page can state too. Monaco writes its own styles.
pub const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' \
                              'unsafe-inline'; img-src 'self' data:; base-uri 'self'; object-src 'none'";

const ALWAYS: [(&str, &str); 4] = [
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(), geolocation=(), microphone=(), payment=(), usb=()"),
];

/// As an extension of a reply, the other sites that its page deals with. Each is an origin, or `*`.
#[derive(Clone, Default)]
pub struct Partner {
    pub frames: Vec<String>,
    pub receives_forms: Vec<String>,
}

pub(super) async fn add(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    // What is personal must not stay on the disk of a computer that a class shares.
    let keeping = if request.uri().path().starts_with("/api/") { "no-store" } else { "no-cache" };
    let mut response = next.run(request).await;
    let partner = response.extensions_mut().remove::<Partner>().unwrap_or_default();
    let headers = response.headers_mut();
    for (name, value) in ALWAYS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static(keeping));
    headers.entry(header::CONTENT_SECURITY_POLICY).or_insert_with(|| policy(&partner));
    if partner.frames.is_empty() {
        headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("SAMEORIGIN"));
    }
    if app.public_url.as_ref().is_some_and(|url| url.scheme() == "https") {
        headers.insert(header::STRICT_TRANSPORT_SECURITY, HeaderValue::from_static("max-age=31536000"));
        secure_cookies(headers);
    }
    response
}

fn policy(Partner { frames, receives_forms }: &Partner) -> HeaderValue {
    // A URL's host may hold what would start another directive.
    let is_plain =
        |origin: &&String| origin.chars().all(|it| it.is_ascii_alphanumeric() || "*:/.-_[]".contains(it));
    let sources = |origins: &[String]| {
        origins.iter().filter(is_plain).fold("'self'".to_owned(), |all, it| all + " " + it.as_str())
    };
    let (forms, frames) = (sources(receives_forms), sources(frames));
    let policy = format!("{CONTENT_POLICY}; form-action {forms}; frame-ancestors {frames}");
    policy.try_into().expect("it is plain ASCII")
}

fn secure_cookies(headers: &mut HeaderMap) {
    let header::Entry::Occupied(cookies) = headers.entry(header::SET_COOKIE) else { return };
    for value in cookies {
        let cookie = value.to_str().ok().and_then(|text| Cookie::parse(text).ok());
        let secured = cookie.map(|cookie| Cookie::build(cookie).secure(true).to_string());
        if let Some(Ok(secured)) = secured.map(HeaderValue::try_from) {
            *value = secured;
        }
    }
}
