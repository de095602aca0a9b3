//! The web files. One page serves the practice routes and one the classroom's, and the browser draws the rest.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::access::Caller;
use super::extract::Id;
use super::{App, library};
use crate::embedded;

const CLASSROOM_PAGES: [&str; 11] = [
    "/sign-in",
    "/welcome",
    "/join",
    "/join/{code}",
    "/arrival",
    "/account",
    "/administration/lms",
    "/administration",
    "/administration/queue",
    "/courses",
    "/courses/{*rest}",
];

pub fn routes() -> Router<Arc<App>> {
    let known = async |headers: HeaderMap| page(StatusCode::OK, &headers);
    let classroom = async |headers: HeaderMap| html("classroom.html", StatusCode::OK, &headers);
    CLASSROOM_PAGES
        .into_iter()
        .fold(Router::new(), |router, path| router.route(path, get(classroom)))
        .route("/", get(known))
        .route("/playground", get(known))
        .route("/exercises/{id}", get(exercise))
        .route("/lessons/{id}", get(chapter))
        .route("/assets/{*name}", get(asset))
        .fallback(async |headers: HeaderMap| page(StatusCode::NOT_FOUND, &headers))
}

async fn exercise(State(app): State<Arc<App>>, Id(id): Id, headers: HeaderMap) -> Response {
    let caller = Caller::identify(&mut app.store.db(), &headers).await.unwrap_or_default();
    page(
        if library::find(&app, &caller, &id).await.is_ok() { StatusCode::OK } else { StatusCode::NOT_FOUND },
        &headers,
    )
}

async fn chapter(State(app): State<Arc<App>>, Id(id): Id, headers: HeaderMap) -> Response {
    page(if app.course.chapter(&id).is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND }, &headers)
}

fn page(status: StatusCode, request: &HeaderMap) -> Response {
    html("index.html", status, request)
}

fn html(name: &str, status: StatusCode, request: &HeaderMap) -> Response {
    match file(name, request) {
        Some(page) => (status, page).into_response(),
        None => {
            let lack = "This binary was built without its web files. Build it with `./x build`.";
            (StatusCode::SERVICE_UNAVAILABLE, lack).into_response()
        }
    }
}

/// An asset's name holds a hash of its contents, so it never changes.
async fn asset(address: Uri, headers: HeaderMap) -> Response {
    match file(&address.path()[1..], &headers) {
        Some(file) => {
            ([(header::CACHE_CONTROL, "public, max-age=31536000, immutable")], file).into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

/// The file in the smallest form that the browser accepts.
fn file(path: &str, request: &HeaderMap) -> Option<Response> {
    let mut forms =
        [("br", "br"), ("gzip", "gz")].into_iter().filter(|(encoding, _)| accepts(request, encoding));
    let packed = forms
        .find_map(|(encoding, suffix)| Some((encoding, embedded::web_file(&format!("{path}.{suffix}"))?)));
    let (encoding, bytes) = packed.unzip();
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
    let headers =
        [(header::CONTENT_TYPE, format!("{kind}{charset}")), (header::VARY, "accept-encoding".into())];
    let encoding = encoding.map(|encoding| [(header::CONTENT_ENCODING, encoding)]);
    Some((headers, encoding, bytes.or_else(|| embedded::web_file(path))?).into_response())
}

fn accepts(request: &HeaderMap, encoding: &str) -> bool {
    let list = request.get(header::ACCEPT_ENCODING).and_then(|list| list.to_str().ok()).unwrap_or_default();
    list.split(',').any(|entry| {
        let (name, weight) = entry.split_once(';').unwrap_or((entry, ""));
        name.trim().eq_ignore_ascii_case(encoding)
            && weight.trim().trim_start_matches("q=").parse() != Ok(0.0)
    })
}
