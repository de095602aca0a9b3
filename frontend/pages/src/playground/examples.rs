//! Programs to start from. Their files are in `examples/`, a folder each.

use leptos::prelude::*;
use warpschool_api::Language;
use web_sys::HtmlSelectElement;

use super::project::{File, Project, Workspace};

struct Example {
    language: Language,
    title: &'static str,
    /// Names and texts.
    files: &'static [(&'static str, &'static str)],
    arguments: &'static str,
    stdin: &'static str,
}

macro_rules! example {
    ($language:ident, $title:literal, $folder:literal, $($file:literal),+) => {
        Example {
            language: Language::$language,
            title: $title,
            files: &[$(($file, include_str!(concat!("../../examples/", $folder, "/", $file)))),+],
            arguments: "",
            stdin: "",
        }
    };
}

const EXAMPLES: &[Example] = &[
    example!(Cuda, "Vector sum", "cuda-vector-sum", "main.cu"),
    example!(Cuda, "Hello from every thread", "cuda-hello", "main.cu"),
    Example {
        arguments: "4",
        stdin: "3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3\n",
        ..example!(Cuda, "Histogram of the input", "cuda-histogram", "main.cu", "histogram.cuh")
    },
    example!(Cuda, "Two streams, timed", "cuda-streams", "main.cu"),
    example!(Cuda, "A race to find", "cuda-race", "main.cu"),
    example!(OpenCl, "Vector sum", "opencl-vector-sum", "main.c", "sum.cl"),
    example!(Wgsl, "Scale and add", "wgsl-saxpy", "main.wgsl"),
    example!(Wgsl, "Sum in two passes", "wgsl-reduction", "main.wgsl"),
];

impl Example {
    fn project(&self) -> Project {
        Project {
            files: self
                .files
                .iter()
                .map(|&(name, text)| File { name: name.into(), text: text.into() })
                .collect(),
            open: self.files[0].0.into(),
            arguments: self.arguments.into(),
            stdin: self.stdin.into(),
        }
    }
}

fn all(language: Language) -> impl Iterator<Item = &'static Example> {
    EXAMPLES.iter().filter(move |example| example.language == language)
}

pub fn first(language: Language) -> Project {
    all(language).next().expect("each language has an example").project()
}

pub fn menu(workspace: Workspace) -> AnyView {
    let choose = move |event| {
        let menu: HtmlSelectElement = event_target(&event);
        if let Some(example) =
            all(workspace.language.get_untracked()).find(|example| example.title == menu.value())
        {
            let done = format!("“{}” has replaced your files.", example.title);
            workspace.replace(done, |project| *project = example.project());
        }
        menu.set_value("");
    };
    let options = move || {
        all(workspace.language.get()).map(|example| view! { <option>{example.title}</option> }).collect_view()
    };
    view! { <select class="examples" aria-label="Examples" on:change=choose><option value="">"Examples"</option>{options}</select> }
        .into_any()
}
