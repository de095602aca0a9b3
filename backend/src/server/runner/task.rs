//! All that is done with a user's code, as plain data that a worker on another machine can take.

use serde::{Deserialize, Serialize};
use warpschool_api::{Compiled, CpuTimes, DeviceChoice, Language, ProgramRequest, SweepPoint};

/// Each says what it gives.
#[derive(Serialize, Deserialize)]
pub enum Task {
    /// `Compiled`.
    Compile {
        language: Language,
        source: String,
    },
    /// `Report`, and `ProgramEvent`s meanwhile.
    Program(ProgramRequest),
    OnExercise(Origin, Step),
}

/// Where an exercise's files are.
#[derive(Clone, Serialize, Deserialize)]
pub enum Origin {
    BuiltIn {
        id: String,
    },
    /// The server has them. The same revision means the same files.
    Stored {
        lesson: String,
        id: String,
        revision: String,
    },
}

#[derive(Serialize, Deserialize)]
pub enum Step {
    /// `Authored<ExerciseView>`.
    Load,
    /// `Authored<Vec<PublishingCheck>>`.
    Validate,
    /// `Authored<Suggested>`.
    Suggest,
    /// `(Report, Vec<CasePictures>)`, of the visible cases.
    Run { code: Code, device: DeviceChoice },
    /// `Judgement`.
    Grade { code: Code, seed: u64 },
    /// `Option<f64>`: the seconds of a right answer on the GPU of this name.
    Time { code: Code, gpu: String },
    /// `GpuMeasurement`.
    GpuTimes { code: Code, at: SweepPoint },
    /// `Vec<CpuTimes>`: those `known`, and the next up to this point.
    CpuTimes { at: SweepPoint, known: Vec<CpuTimes> },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Code {
    pub language: Language,
    pub source: String,
    /// Its build, where the cache had it.
    pub compiled: Option<Compiled>,
}

/// What an exercise's files gave, or what their author must mend: at least one problem.
pub type Authored<T> = Result<T, Vec<warpschool_classroom_api::FileProblem>>;

#[derive(Serialize, Deserialize)]
pub struct Suggested {
    pub changes: Vec<String>,
    pub file: String,
    pub text: String,
}

/// The hardware that a task runs on.
pub struct Need<'a> {
    pub language: Language,
    /// Absent where any device for the language will do.
    pub name: Option<&'a str>,
}

impl Task {
    /// For logs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Compile { .. } => "compile",
            Self::Program(_) => "program",
            Self::OnExercise(_, Step::Load) => "load",
            Self::OnExercise(_, Step::Validate) => "validate",
            Self::OnExercise(_, Step::Suggest) => "suggest",
            Self::OnExercise(_, Step::Run { .. }) => "run",
            Self::OnExercise(_, Step::Grade { .. }) => "grade",
            Self::OnExercise(_, Step::Time { .. } | Step::GpuTimes { .. } | Step::CpuTimes { .. }) => "time",
        }
    }

    pub fn need(&self) -> Option<Need<'_>> {
        let any = |language| Some(Need { language, name: None });
        match self {
            Self::Program(ProgramRequest { device: DeviceChoice::Gpu, files, .. }) => {
                let is_cuda = files.keys().any(|name| name.to_ascii_lowercase().ends_with(".cu"));
                any(if is_cuda { Language::Cuda } else { Language::OpenCl })
            }
            Self::OnExercise(
                _,
                Step::Run { code, device: DeviceChoice::Gpu } | Step::GpuTimes { code, .. },
            ) => any(code.language),
            Self::OnExercise(_, Step::Time { code, gpu }) => {
                Some(Need { language: code.language, name: Some(gpu) })
            }
            _ => None,
        }
    }
}
