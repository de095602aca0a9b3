//! What a page asks of its Web Worker, as JSON. The worker answers each request before it takes the next.
//! Both ends come from one build, so these types are free to change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    CasePictures, Controls, DeviceChoice, DeviceInfo, Diagnostic, GpuMeasurement, Language, Number, Picture,
    Ptx, Report, SimulatedPoint, SweepPoint,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WorkerRequest {
    /// Gets an exercise ready, so that its first run is as quick as any. The reply is `Ready`.
    Prepare(TabExercise),
    /// Writes a whole program around an answer. The reply is `Standalone`.
    Standalone { exercise: TabExercise, language: Language, source: String, code: Option<TabCode> },
    /// Opens WebGPU. The reply is `WebGpu` or `NoWebGpu`.
    FindWebGpu,
    /// Asks about the code that has this key. The reply is `Inspected`.
    Inspect { key: u64, specimen: Option<Box<crate::Specimen>>, question: crate::Question },
    /// The reply is `Checked`.
    CheckWgsl { source: String },
    /// Judges the visible cases on the simulator. The reply is `Judged`.
    Simulate { exercise: TabExercise, code: TabCode },
    /// Runs the exercise's application once. The reply is `Judged`.
    StartApplication { exercise: TabExercise, code: TabCode, device: DeviceChoice, controls: Controls },
    /// Runs a live application again. The reply is `Judged`.
    ContinueApplication(Controls),
    /// Judges on WebGPU what the simulator has passed, with or without the large cases.
    /// The reply is `Judged` or `NoWebGpu`.
    Confirm { exercise: TabExercise, source: String, simulated: Box<Report>, large: bool },
    /// Does one of the jobs of a scaling chart. The reply is `Swept`.
    Sweep { exercise: TabExercise, at: SweepPoint, job: SweepJob },
    /// Runs a shader of the playground. The reply is `Played` or `NoWebGpu`.
    Play { source: String, device: DeviceChoice },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WorkerReply {
    Ready,
    /// The program's text, or why there is none.
    Standalone(Result<String, String>),
    WebGpu(DeviceInfo),
    /// Why there is no device, or what became of it.
    NoWebGpu(String),
    Inspected(crate::Answer),
    Checked(Vec<Diagnostic>),
    Judged(Box<Report>),
    /// The error says what is wrong with the exercise.
    Swept(Result<Swept, String>),
    Played {
        report: Box<Report>,
        buffers: Vec<BufferView>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum SweepJob {
    Simulate(TabCode),
    TimeReference,
    TimeOnWebGpu { source: String },
}

/// What each [`SweepJob`] gives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Swept {
    Simulated(SimulatedPoint),
    /// In seconds.
    Reference(f64),
    WebGpu(GpuMeasurement),
}

/// What the worker tells before its reply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WorkerNews {
    /// Of the cases that it has simulated.
    Pictures(Vec<CasePictures>),
    /// An application's launches so far, and in all where that is known.
    Progress {
        launches: u64,
        total: Option<u64>,
    },
    Frame(Vec<Picture>),
}

/// The part of an [`ExerciseView`](crate::ExerciseView) that the judge needs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TabExercise {
    pub id: String,
    pub definition: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum TabCode {
    Wgsl(String),
    Compiled { language: Language, source: String, ptx: Ptx },
}

impl TabCode {
    pub fn language(&self) -> Language {
        match self {
            Self::Wgsl(_) => Language::Wgsl,
            Self::Compiled { language, .. } => *language,
        }
    }

    pub fn source(&self) -> &str {
        match self {
            Self::Wgsl(source) | Self::Compiled { source, .. } => source,
        }
    }
}

/// A buffer as a shader of the playground left it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BufferView {
    pub name: String,
    /// Such as "array<f32>".
    pub type_name: String,
    /// The shader may write to it.
    pub is_written: bool,
    /// How many numbers it holds.
    pub length: u64,
    /// The first [`BufferView::SHOWN`] of them.
    pub values: Vec<Number>,
}

impl BufferView {
    pub const SHOWN: usize = 1024;
}
