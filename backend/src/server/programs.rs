//! The playground's route: a whole program, whose progress streams back.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, body};
use futures_util::StreamExt;

use tokio::sync::mpsc;
use warpschool_api::{ApiError, ErrorCode, ProgramEvent, ProgramRequest};
use warpschool_sandbox::program;

use super::App;
use super::error::Error;
use super::extract::Body;
use super::jobs::check_size;
use super::runner::{Client, Length, READER_PATIENCE, Task};
use super::visitors::Visitor;

const MAX_FILES: usize = 200;
const MAX_ARGUMENTS: usize = 256;
const MAX_ARGUMENT_BYTES: usize = 32 << 10;

/// Builds and runs a whole program
///
/// The reply has one event on each line, as it happens. Closing the connection stops the program.
#[utoipa::path(
    post,
    path = "/api/programs",
    request_body = ProgramRequest,
    responses(
        (status = 200, body = ProgramEvent, content_type = "application/x-ndjson"),
        (status = "default", body = ApiError)
    )
)]
pub async fn run_program(
    State(app): State<Arc<App>>,
    Extension(visitor): Extension<Visitor>,
    Body(request): Body<ProgramRequest>,
) -> Result<Response, Error> {
    check_limits(&request)?;
    app.rate_limits.spend(visitor)?;
    let order = app.runner.order(Client::Visitor(visitor), Length::Long, Task::Program(request))?;
    let (events, mut unsent) = mpsc::channel(64);
    app.tasks.clone().spawn(async move {
        let last = tokio::select! {
            ended = app.runner.fulfil(order, None, Some(events.clone())) => match ended {
                Ok(report) => ProgramEvent::Done { report },
                Err(Error(error)) => ProgramEvent::Error { error },
            },
            () = events.closed() => return,
        };
        // Nobody is left to tell if this fails.
        let _ = events.send_timeout(last, READER_PATIENCE).await;
    });
    let lines = futures_util::stream::poll_fn(move |context| unsent.poll_recv(context))
        .map(|event| serde_json::to_string(&event).map(|json| json + "\n"));
    // The second header keeps nginx from holding lines back.
    let headers = [
        (header::CONTENT_TYPE, "application/x-ndjson"),
        (HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    Ok((headers, body::Body::from_stream(lines)).into_response())
}

fn check_limits(ProgramRequest { files, arguments, .. }: &ProgramRequest) -> Result<(), Error> {
    let too_large = |message| Err(Error::new(ErrorCode::TooLarge, message));
    if files.len() > MAX_FILES {
        return too_large(format!("A program may have {MAX_FILES} files."));
    }
    if arguments.len() > MAX_ARGUMENTS || arguments.concat().len() > MAX_ARGUMENT_BYTES {
        let size = MAX_ARGUMENT_BYTES >> 10;
        return too_large(format!("A program may have {MAX_ARGUMENTS} arguments, of {size} KB in all."));
    }
    if arguments.iter().any(|argument| argument.contains('\0')) {
        return Err(Error::new(ErrorCode::BadRequest, "An argument cannot hold a NUL character."));
    }
    files.iter().filter(|(name, _)| program::is_code(name)).try_for_each(|(_, source)| check_size(source))
}
