//! The error policy.
//!
//! - What is wrong with a student's code is no error. It is a reply with status 200 that says so.
//! - What is wrong with a request gets a 4xx status, and a message that says how to mend it.
//! - What the server lacks, be it a compiler, a device or room in the queue, gets 503.
//! - Anything else is our fault, and gets 500.
//! - The cause of a fault of the host or of ours goes to the log, since it may name the host's files. The
//!   reply only says that the fault is not the student's.
//!
//! Each has an [`ApiError`] as its body.

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use warpschool_api::{ApiError, ErrorCode};
use warpschool_sandbox::jail::JailError;

use crate::judging::JudgingError;

#[derive(Debug, Clone)]
pub struct Error(pub ApiError);

impl Error {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self(ApiError { code, message: message.into(), retry_after_seconds: None })
    }

    pub fn not_found(message: &str) -> Self {
        Self::new(ErrorCode::NotFound, message)
    }

    /// A refusal that passes with time.
    pub fn later(code: ErrorCode, reason: &str, seconds: u32) -> Self {
        let message = format!("{reason} Try again in {seconds} s.");
        Self(ApiError { code, message, retry_after_seconds: Some(seconds) })
    }
}

pub fn log(cause: impl Into<anyhow::Error>) {
    anstream::eprintln!("error: {:#}", cause.into());
}

impl From<anyhow::Error> for Error {
    fn from(cause: anyhow::Error) -> Self {
        log(cause);
        Self::new(
            ErrorCode::Internal,
            "The server failed, through no fault of your code. Its log has the cause.",
        )
    }
}

impl From<JailError> for Error {
    fn from(cause: JailError) -> Self {
        let lack = if matches!(cause, JailError::MissingTool(_)) {
            "lacks this compiler"
        } else {
            "cannot start its jail"
        };
        anstream::eprintln!("error: {cause}");
        Self::new(ErrorCode::Unavailable, format!("The server {lack}. Its log says how to mend that."))
    }
}

impl From<JudgingError> for Error {
    fn from(cause: JudgingError) -> Self {
        match cause {
            JudgingError::Language { .. } => Self::new(ErrorCode::BadRequest, cause.to_string()),
            JudgingError::NoHardware(reason) => {
                anstream::eprintln!("error: {reason}");
                Self::new(
                    ErrorCode::Unavailable,
                    "The server has no GPU for this language. Use the simulator.",
                )
            }
            JudgingError::Exercise(cause) => anyhow::Error::from(cause).into(),
            JudgingError::Jail(cause) => cause.into(),
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = match self.0.code {
            ErrorCode::BadRequest => StatusCode::BAD_REQUEST,
            ErrorCode::NotFound => StatusCode::NOT_FOUND,
            ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            ErrorCode::Busy | ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let retry = self.0.retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        (status, retry, Json(self.0)).into_response()
    }
}
