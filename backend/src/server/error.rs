//! The error policy.
//!
//! - What is wrong with a student's code is no error. It is a reply with status 200 that says so.
//! - What is wrong with a request gets a 4xx status, and a message that says how to mend it.
//! - What the server lacks, be it a compiler, a device, its database or room in the queue, gets 503.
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

    pub fn bad_request(message: &str) -> Self {
        Self::new(ErrorCode::BadRequest, message)
    }

    pub fn signed_out() -> Self {
        Self::new(ErrorCode::SignedOut, "Sign in first.")
    }

    pub fn forbidden(message: &str) -> Self {
        Self::new(ErrorCode::Forbidden, message)
    }

    pub fn conflict(message: &str) -> Self {
        Self::new(ErrorCode::Conflict, message)
    }

    /// A refusal that passes with time.
    pub fn later(code: ErrorCode, reason: &str, seconds: u32) -> Self {
        let message = format!("{reason} Try again in {seconds} s.");
        Self(ApiError { code, message, retry_after_seconds: Some(seconds) })
    }
}

pub type Reply<T> = Result<Json<T>, Error>;

pub fn log(cause: impl Into<anyhow::Error>) {
    // As a field it is quoted, so a line break in it starts no line of the log.
    tracing::error!(cause = format!("{:#}", cause.into()), "failed");
}

impl From<anyhow::Error> for Error {
    fn from(cause: anyhow::Error) -> Self {
        // The store has logged it, once for a whole outage.
        if crate::store::is_unavailable(&cause) {
            let reason =
                "The server's database is unavailable, so nothing can be confirmed as saved. Keep your work.";
            return Self::later(ErrorCode::Unavailable, reason, 5);
        }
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
            "lacks this compiler. Whoever runs it can install it with `warpschool setup`"
        } else {
            "cannot start its jail. Whoever runs it can find the cause with `warpschool doctor`"
        };
        tracing::error!(cause = cause.to_string(), "cannot run a job");
        Self::new(ErrorCode::Unavailable, format!("The server {lack}."))
    }
}

impl From<JudgingError> for Error {
    fn from(cause: JudgingError) -> Self {
        match cause {
            JudgingError::Language { .. } => Self::new(ErrorCode::BadRequest, cause.to_string()),
            JudgingError::NoHardware(reason) => {
                tracing::warn!(cause = reason.to_string(), "no device for a job");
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
            ErrorCode::SignedOut => StatusCode::UNAUTHORIZED,
            ErrorCode::Forbidden => StatusCode::FORBIDDEN,
            ErrorCode::NotFound => StatusCode::NOT_FOUND,
            ErrorCode::Conflict => StatusCode::CONFLICT,
            ErrorCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorCode::RateLimited => StatusCode::TOO_MANY_REQUESTS,
            ErrorCode::Busy | ErrorCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorCode::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let retry = self.0.retry_after_seconds.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        (status, retry, Json(self.0)).into_response()
    }
}
