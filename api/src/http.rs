//! The bodies of the HTTP routes. All are JSON, and a status of 400 or above carries an [`ApiError`].
//!
//! | Route | Request | Reply |
//! |---|---|---|
//! | `GET /healthz` | | `ok` |
//! | `GET /api/openapi.json` | | The OpenAPI document |
//! | `GET /api/capabilities` | | [`Capabilities`] |
//! | `GET /api/catalogue` | | [`Catalogue`](crate::Catalogue) |
//! | `GET /api/lessons/{id}` | | [`Chapter`](crate::Chapter) |
//! | `GET /api/exercises/{id}` | | [`ExerciseView`](crate::ExerciseView) |
//! | `POST /api/compile` | [`CompileRequest`] | [`Compiled`] |
//! | `POST /api/exercises/{id}/runs` | [`RunRequest`] | [`Run`], once it has ended |
//! | `POST /api/exercises/{id}/cpu-times` | [`SweepPoint`](crate::SweepPoint) | [`CpuTimes`](crate::CpuTimes) |
//! | `POST /api/exercises/{id}/gpu-times` | [`GpuTimesRequest`](crate::GpuTimesRequest) | [`GpuMeasurement`](crate::GpuMeasurement) |
//! | `GET /api/runs/{id}` | | [`Run`] |
//! | `POST /api/programs` | [`ProgramRequest`] | [`ProgramEvent`]s as they happen, one on each line |
//!
//! To stop a `POST`, waiting or running, close its connection (in a browser, abort the fetch).
//! Code that does not compile or fails is no HTTP error: the reply says what is wrong with it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{CasePictures, DeviceInfo, Diagnostic, Language, Report};

/// The longest source file, in bytes.
pub const MAX_SOURCE_BYTES: usize = 256 << 10;

/// What this server can do.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Capabilities {
    pub version: String,
    /// The languages that the server cannot compile or run, each with the reason. Usually empty.
    pub unavailable: BTreeMap<Language, String>,
    /// What [`DeviceChoice::Gpu`] runs each language on. A language with no such device is absent.
    pub devices: BTreeMap<Language, DeviceInfo>,
}

/// CUDA or OpenCL C, to be compiled for the simulator in the tab.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct CompileRequest {
    pub language: Language,
    pub source: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Compiled {
    /// Errors and warnings. A compiler that met one of its limits gives an error with no span.
    pub diagnostics: Vec<Diagnostic>,
    /// Absent where the source does not compile.
    pub ptx: Option<Ptx>,
}

impl Compiled {
    pub fn failed(message: impl Into<String>) -> Self {
        Self { diagnostics: vec![Diagnostic::error(message)], ptx: None }
    }
}

/// The two builds of one source.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ptx {
    /// Unoptimised, with debug data: for findings.
    pub check: String,
    /// Optimised, with line numbers: for counters.
    pub profile: String,
    /// What ptxas gives each thread of the optimised kernels, by symbol.
    #[serde(default)]
    pub registers: BTreeMap<String, u32>,
}

/// Where on the server code runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum DeviceChoice {
    #[default]
    Simulator,
    /// The language's device in [`Capabilities::devices`]. An exercise must first pass on the simulator.
    Gpu,
    /// For OpenCL alone: the default platform, which is PoCL on the CPU unless the server names another.
    OpenCl,
}

/// An answer, to be judged on the exercise's visible cases.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RunRequest {
    pub language: Language,
    pub source: String,
    #[serde(default)]
    pub device: DeviceChoice,
}

/// A run that the server judged. Whoever knows its id can read it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Run {
    pub id: String,
    pub exercise: String,
    pub language: Language,
    pub source: String,
    /// Milliseconds since 1970, UTC.
    pub created_at: i64,
    pub report: Report,
    /// A program exercise's pictures, for this release's pages alone. They are not stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<Object>))]
    pub pictures: Vec<CasePictures>,
}

/// A whole program, `main` and all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ProgramRequest {
    /// Sources, headers and input files by name. With a `.cu` file it is CUDA, and otherwise OpenCL.
    pub files: BTreeMap<String, String>,
    #[serde(default)]
    pub arguments: Vec<String>,
    #[serde(default)]
    pub stdin: String,
    #[serde(default)]
    pub device: DeviceChoice,
}

/// One line of a program's progress. The last is `done` or `error`. A reader skips events that it does not know.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum ProgramEvent {
    /// Waiting for its turn. Position 1 is next.
    Queued {
        position: u32,
    },
    Building,
    /// The build is done, and the program starts. `ptx` holds the optimised code of each CUDA source.
    Running {
        ptx: Vec<String>,
    },
    Stdout {
        text: String,
    },
    Stderr {
        text: String,
    },
    Done {
        report: Box<Report>,
    },
    Error {
        error: ApiError,
    },
}

/// Why the server did not do what was asked.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ApiError {
    pub code: ErrorCode,
    /// Plain text, fit to show to a student.
    pub message: String,
    /// When to try again, for `rate-limited` and `busy`.
    pub retry_after_seconds: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ErrorCode {
    BadRequest,
    /// Signing in may help.
    SignedOut,
    Forbidden,
    NotFound,
    /// Someone else changed it first, or it exists already.
    Conflict,
    TooLarge,
    RateLimited,
    /// The queue is full.
    Busy,
    /// The server lacks a compiler, a device or a working jail.
    Unavailable,
    /// A fault of the server's, or a code from a later release.
    #[serde(other)]
    Internal,
}

/// Why a source of this size is refused, if it is.
pub fn refuse_long_source(bytes: usize) -> Option<String> {
    (bytes > MAX_SOURCE_BYTES).then(|| {
        format!(
            "The source is too large: it has {} KB, and the limit is {} KB.",
            bytes.div_ceil(1024),
            MAX_SOURCE_BYTES / 1024
        )
    })
}
