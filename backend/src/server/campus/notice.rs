//! The few pages that the server writes itself, for a browser on its way to or from another site.

use axum::Extension;
use axum::response::{Html, IntoResponse, Response};
use html_escape::encode_quoted_attribute as escaped;
use warpschool_api::ErrorCode;
use warpschool_campus::Refusal;
use warpschool_campus::http::{Failure, Outlook};

use crate::embedded;
use crate::server::error::Error;
use crate::server::headers::Partner;

/// `controls` is HTML. Any site may frame these pages, since none acts for whoever is signed in.
pub fn page(title: &str, text: &str, controls: &str) -> Response {
    let content = format!("<header><h1>{}</h1></header><p>{}</p>{controls}", escaped(title), escaped(text));
    let template = embedded::web_file("assets/classroom-notice.html").unwrap_or_default();
    let template = String::from_utf8_lossy(&template);
    let (before, after) = template.split_once("<!-- content -->").unwrap_or_default();
    // An LMS may redirect a form to another of its hosts.
    let partner = Partner { frames: vec!["*".into()], receives_forms: vec!["*".into()] };
    (Extension(partner), Html([before, &content, after].concat())).into_response()
}

/// An error that a browser has navigated to.
pub struct Stop(Error);

impl<E: Into<Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Stop {
    fn into_response(self) -> Response {
        let message = self.0.0.message.clone();
        tracing::info!(cause = message, "a sign-in was refused");
        let advice = r#"<p class="muted">Start again from your LMS, or <a href="/sign-in" target="_top">sign in</a>.</p>"#;
        (self.0.into_response().status(), page("You could not be signed in", &message, advice))
            .into_response()
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new(ErrorCode::Unavailable, failure.message)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Exchange(failure) if failure.outlook != Outlook::Refused => failure.into(),
            refusal => Self::forbidden(&refusal.to_string()),
        }
    }
}
