//! Runs the playground's project, and gathers what comes of it.

use std::sync::Arc;

use leptos::html::Pre;
use leptos::prelude::*;
use warpschool_api::{
    BufferView, DeviceChoice, DeviceInfo, DeviceKind, Language, ProgramEvent, ProgramRequest, Report,
    Verdict, WorkerReply, WorkerRequest, refuse_long_source,
};
use wasm_bindgen_futures::spawn_local;

use super::project::Project;
use crate::runner::{Interruption, Outcome, Runner};
use crate::server::{self, ServerError};
use crate::worker::{self, WorkerError};

/// A project as it was when it was built.
pub struct Build {
    pub project: Project,
    /// The optimised code of each CUDA source.
    pub ptx: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub language: Memo<Language>,
    pub runner: Runner,
    /// What can run this language besides the simulator.
    pub gpu: Memo<Option<DeviceInfo>>,
    pub device: RwSignal<DeviceChoice>,
    /// Output is appended to this element as it comes, so that a long one costs no more than its length.
    pub output: NodeRef<Pre>,
    pub has_output: RwSignal<bool>,
    pub buffers: RwSignal<Vec<BufferView>>,
    pub build: RwSignal<Option<Arc<Build>>>,
}

impl Session {
    pub fn new(language: Memo<Language>, runner: Runner) -> Self {
        let capabilities = server::watch_capabilities();
        let webgpu = RwSignal::new(None);
        let gpu = Memo::new(move |_| match language.get() {
            Language::Wgsl => webgpu.get(),
            language => {
                capabilities.get().devices.remove(&language).filter(|device| device.kind == DeviceKind::Gpu)
            }
        });
        let session = Self {
            language,
            runner,
            gpu,
            device: RwSignal::default(),
            output: NodeRef::new(),
            has_output: RwSignal::default(),
            buffers: RwSignal::default(),
            build: RwSignal::default(),
        };
        Effect::new(move || {
            session.clear();
            if language.get() == Language::Wgsl {
                spawn_local(async move {
                    if let Ok(WorkerReply::WebGpu(device)) = worker::ask(WorkerRequest::FindWebGpu).await {
                        webgpu.try_set(Some(device));
                    }
                });
            }
        });
        session
    }

    fn clear(self) {
        self.runner.clear();
        self.output.get_untracked().inspect(|output| output.set_text_content(None));
        self.has_output.set(false);
        self.buffers.set(Vec::new());
        self.build.set(None);
    }

    pub fn run(self, project: Project) {
        self.clear();
        let device =
            self.gpu.get_untracked().map_or(DeviceChoice::Simulator, |_| self.device.get_untracked());
        self.runner.start(async move {
            if let Some(refusal) = project.files.iter().find_map(|file| refuse_long_source(file.text.len())) {
                return Ok(Report::new(Verdict::CompileError, refusal).into());
            }
            match self.language.get_untracked() {
                Language::Wgsl => self.run_shader(project, device).await,
                Language::Cuda | Language::OpenCl => self.run_program(project, device).await,
            }
        });
    }

    async fn run_shader(self, mut project: Project, device: DeviceChoice) -> Result<Outcome, Interruption> {
        match worker::ask(WorkerRequest::Play { source: project.open_file().text.clone(), device }).await? {
            WorkerReply::Played { report, buffers } => {
                self.buffers.set(buffers);
                Ok((*report).into())
            }
            WorkerReply::NoWebGpu(why) => Err(Interruption(why)),
            _ => Err(WorkerError::unexpected_reply().into()),
        }
    }

    async fn run_program(self, project: Project, device: DeviceChoice) -> Result<Outcome, Interruption> {
        let arguments = shlex::split(&project.arguments).ok_or_else(|| {
            Interruption("The arguments have a quote that is not closed, or end in a backslash.".into())
        })?;
        let files = project.files.iter().map(|file| (file.name.clone(), file.text.clone())).collect();
        let request = ProgramRequest { files, arguments, stdin: project.stdin.clone(), device };
        // A stream that ends with neither a report nor an error was cut off.
        let mut end = Err(ServerError::Unreachable);
        server::run_program(&request, |event| match event {
            ProgramEvent::Queued { position } => {
                self.runner.tell(format!("Waiting: number {position} in the queue…"))
            }
            ProgramEvent::Building => self.runner.tell("Building…"),
            ProgramEvent::Running { ptx } => {
                self.runner.tell("Running…");
                self.build.set(Some(Arc::new(Build { project: project.clone(), ptx })));
            }
            ProgramEvent::Stdout { text } => self.print("stdout", &text),
            ProgramEvent::Stderr { text } => self.print("stderr", &text),
            ProgramEvent::Done { report } => end = Ok(*report),
            ProgramEvent::Error { error } => end = Err(ServerError::Refused(error)),
        })
        .await?;
        Ok(end?.into())
    }

    fn print(self, stream: &str, text: &str) {
        let (Some(output), Ok(piece)) = (self.output.get_untracked(), document().create_element("span"))
        else {
            return;
        };
        piece.set_class_name(stream);
        piece.set_text_content(Some(text));
        _ = output.append_child(&piece);
        self.has_output.set(true);
    }
}
