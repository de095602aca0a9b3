//! Takes code out of the browser, with the commands that build it.

use std::sync::Arc;

use leptos::prelude::*;
use warpschool_api::{
    ExerciseKind, ExerciseView, Language, TabExercise, WorkerReply, WorkerRequest, refuse_long_source,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::{Tools, message_of, to_json, trouble};
use crate::exercise::judging::compile;
use crate::playground::{File, Project};
use crate::runner::Interruption;
use crate::widgets::{icon, prose};
use crate::worker::{self, WorkerError};

const ARCHIVE: &str = "playground.zip";

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    #[wasm_bindgen(js_name = saveFiles, catch)]
    async fn save_files(archive: &str, json: &str) -> Result<(), JsValue>;
}

/// Where a download's files come from.
#[derive(Clone)]
enum Source {
    Ready(Vec<File>),
    /// An answer, which gets a `main` and this file's name.
    Standalone(Arc<ExerciseView>, Language, File),
}

impl Source {
    fn name(&self) -> &str {
        match self {
            Self::Ready(files) if files.len() > 1 => ARCHIVE,
            Self::Ready(files) => &files[0].name,
            Self::Standalone(.., file) => &file.name,
        }
    }

    async fn save(self) -> Result<(), Interruption> {
        let files = match self {
            Self::Ready(files) => files,
            Self::Standalone(exercise, language, File { name, text }) => {
                vec![File { name, text: standalone(&exercise, language, text).await? }]
            }
        };
        let saved = save_files(ARCHIVE, &to_json(&files)).await;
        saved.map_err(|why| Interruption(format!("The file could not be saved: {}", message_of(why))))
    }
}

impl Tools {
    pub(super) fn download(self) -> AnyView {
        let language = self.language.get_untracked();
        let mut project = self.subject.project(language);
        let Some(exercise) = self.subject.exercise() else { return playground(language, project) };
        let (id, answer) = (&exercise.entry.id, project.open_file().clone());
        let program = |extension, build: String| {
            let file = File { name: format!("{id}.{extension}"), text: answer.text.clone() };
            choice(
                "A stand-alone program",
                "Your code in one file with a `main`, which runs the first case and checks the result against \
                 the expected values.",
                format!("{build}\n./{id}"),
                Source::Standalone(exercise.clone(), language, file),
            )
        };
        let program = match language {
            Language::Cuda => {
                program("cu", format!("{} {id}.cu -o {id}", nvcc(std::slice::from_ref(&answer))))
            }
            Language::OpenCl => program("c", format!("cc {id}.c -o {id} -lOpenCL -lm")),
            Language::Wgsl => no_wgsl_program(),
        };
        let check = format!("warpschool check {id} {}", answer.name);
        let alone =
            choice("Your code alone", "The command line can judge it.", check, Source::Ready(vec![answer]));
        view! { {program} {alone} }.into_any()
    }
}

fn no_wgsl_program() -> AnyView {
    let text = "WGSL has no stand-alone program: you get the shader alone, for a WebGPU host of your own. \
                For a whole program, switch to CUDA or OpenCL.";
    view! { <p>{text}</p> }.into_any()
}

async fn standalone(
    exercise: &ExerciseView,
    language: Language,
    source: String,
) -> Result<String, Interruption> {
    if let Some(refusal) = refuse_long_source(source.len()) {
        return Err(Interruption(refusal));
    }
    // Only a host script that reads values back needs the kernels to run, and the judge says so if it does.
    let mut code = None;
    if exercise.entry.kind != ExerciseKind::Program {
        code = compile(language, source.clone()).await.ok().and_then(|(code, _)| code);
    }
    let exercise = TabExercise { id: exercise.entry.id.clone(), definition: exercise.definition.clone() };
    match worker::ask(WorkerRequest::Standalone { exercise, language, source, code }).await? {
        WorkerReply::Standalone(program) => program.map_err(Interruption),
        _ => Err(WorkerError::unexpected_reply().into()),
    }
}

fn playground(language: Language, project: Project) -> AnyView {
    let Project { mut files, arguments, stdin, .. } = project;
    if language == Language::Wgsl {
        let text = "The `@buffer` and `@dispatch` comments mean something to the playground alone.";
        let shader = choice("Your shader", text, String::new(), Source::Ready(files));
        return view! { {no_wgsl_program()} {shader} }.into_any();
    }
    let is_included =
        |name: &str| files.iter().any(|file| file.text.contains(&format!("#include \"{name}\"")));
    let is_compiled = |name: &&str| {
        [".cu", ".c", ".cc", ".cpp"].iter().any(|end| name.ends_with(end)) && !is_included(name)
    };
    let sources: Vec<&str> = files.iter().map(|file| file.name.as_str()).filter(is_compiled).collect();
    let build = match language {
        Language::Cuda => format!("{} {} -o program", nvcc(&files), sources.join(" ")),
        _ => {
            let compiler = if sources.iter().all(|name| name.ends_with(".c")) { "cc" } else { "c++" };
            format!("{compiler} {} -o program -lOpenCL -lm", sources.join(" "))
        }
    };
    let mut run = format!("./program {}", quoted(&arguments)).trim_end().to_owned();
    if !stdin.is_empty() {
        let mut name = "stdin.txt".to_owned();
        while files.iter().any(|file| file.name == name) {
            name.insert(0, '_');
        }
        run += &format!(" < {name}");
        files.push(File { name, text: stdin });
    }
    let unzip = if files.len() > 1 { format!("unzip {ARCHIVE}\n") } else { String::new() };
    let text = "Your files as they are. They need nothing of Warpschool's.";
    choice("A stand-alone program", text, format!("{unzip}{build}\n{run}"), Source::Ready(files))
}

/// The compiler, with the flags of a `// nvcc:` line.
fn nvcc(files: &[File]) -> String {
    let flags = files.iter().find_map(|file| file.text.lines().next()?.strip_prefix("// nvcc:"));
    format!("nvcc -arch=native {}", quoted(flags.unwrap_or_default())).trim_end().to_owned()
}

/// The words of a text, each safe to paste into a shell. The text may have come in someone else's link.
fn quoted(text: &str) -> String {
    let words = shlex::split(text).unwrap_or_default();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

fn choice(title: &'static str, text: &str, commands: String, source: Source) -> AnyView {
    let (is_busy, problem) = (RwSignal::new(false), RwSignal::new(None));
    let label = format!("Download {}", source.name());
    let save = move |_| {
        if is_busy.get() {
            return;
        }
        is_busy.set(true);
        let saving = source.clone().save();
        spawn_local(async move {
            problem.try_set(saving.await.err().map(|why| why.0));
            is_busy.try_set(false);
        });
    };
    view! {
        <section aria-label=title>
            <h3>{title}</h3>
            <p>{prose(text)}</p>
            {(!commands.is_empty()).then(|| view! { <pre class="preview" tabindex="0">{commands}</pre> })}
            {trouble(problem)}
            <div class="actions">
                <button class="button" on:click=save>{move || icon(if is_busy.get() { "busy" } else { "download" })}{label}</button>
            </div>
        </section>
    }
    .into_any()
}
