//! The playground: whole CUDA and OpenCL programs on the server, and WGSL shaders in the tab.

mod examples;
mod files;
mod project;
mod ptx;
mod running;

use std::sync::Arc;

use leptos::prelude::*;
use warpschool_api::{BufferView, DeviceChoice, DeviceInfo, Language};

pub use self::project::{File, Project, Workspace};
use self::running::Session;
use crate::debugger::Debugger;
use crate::editor::{Editor, Place};
use crate::inspect::Bench;
use crate::report::{self, Links};
use crate::runner::{Outcome, Runner};
use crate::split::{Layout, split};
use crate::tabs::{Tab, Tabs};
use crate::tools::{Subject, Tools};
use crate::underline::underline_problems;
use crate::widgets::{counted, grouped, language_switch, set_title};

#[component]
pub fn PlaygroundPage() -> impl IntoView {
    set_title("Playground");
    let (language, switch) = language_switch(Language::ALL.into());
    let runner = Runner::new();
    let workspace = Workspace::new(language, runner);
    let editor = Editor::new(workspace.document);
    underline_problems(editor, runner);
    let session = Session::new(language, runner);
    let run = Callback::new(move |()| session.run(workspace.project()));
    let tools = Tools::new(Subject::Playground(workspace), language, runner);

    let code = view! {
        <section class="pane" aria-label="Your code">
            <h1 class="unseen">"Playground"</h1>
            <div class="toolbar">
                {switch}
                {examples::menu(workspace)}
                {tools.view()}
                <span class="spacer"></span>
                {move || session.gpu.get().map(|gpu| device_menu(gpu, session.device))}
                {runner.buttons(tools.recording(run))}
            </div>
            {move || (language.get() != Language::Wgsl).then(|| untrack(|| files::tabs(workspace)))}
            {workspace.banners()}
            {editor.view("Your code", Some(Callback::new(move |text| workspace.edit(text))))}
            {move || if language.get() == Language::Wgsl { shader_help() } else { untrack(|| program_input(workspace)) }}
        </section>
    };
    let go_to = Callback::new(move |place: Place| {
        if let Some(file) = &place.file {
            workspace.open(file);
        }
        editor.go_to(&place);
    });
    let (tabs, links) = (Tabs::default(), Links { go_to, names_files: true });
    let bench = Bench::new(None, language, editor, runner, tabs);
    let views = vec![
        Tab::new(Tabs::RESULT, move || results(session, links)),
        Debugger::tab(bench),
        crate::profile::tab(bench, links),
        crate::timeline::tab(runner, links).offered_when(move || language.get() == Language::Cuda),
        Tab::new("PTX", move || ptx::view(session, workspace, editor))
            .offered_when(move || language.get() != Language::Wgsl),
    ];
    let result = report::pane(runner, "Finished", tabs.view(views));
    split("code", Layout::SideBySide, 56.0, code.into_any(), result)
}

fn device_menu(gpu: DeviceInfo, device: RwSignal<DeviceChoice>) -> AnyView {
    let choose = move |event| {
        device.set(if event_target_value(&event) == "gpu" {
            DeviceChoice::Gpu
        } else {
            DeviceChoice::Simulator
        });
    };
    view! {
        <select aria-label="Device" on:change=choose>
            <option value="simulator">"Simulator"</option>
            <option value="gpu" selected=device.get_untracked() == DeviceChoice::Gpu>{gpu.to_string()}</option>
        </select>
    }
    .into_any()
}

fn program_input(workspace: Workspace) -> AnyView {
    // It opens for input that an example brings, and never closes on the user.
    let has_had_input = Memo::new(move |before: Option<&bool>| {
        before == Some(&true)
            || workspace.read(|project| !project.arguments.is_empty() || !project.stdin.is_empty())
    });
    view! {
        <details class="drawer" open=has_had_input>
            <summary>"Arguments and input"</summary>
            <label>
                "Arguments"
                <input
                    class="code"
                    spellcheck="false"
                    prop:value=move || workspace.read(|project| project.arguments.clone())
                    on:input=move |event| workspace.change(|project| project.arguments = event_target_value(&event))
                />
            </label>
            <label>
                "Standard input"
                <textarea
                    class="code"
                    rows="3"
                    spellcheck="false"
                    prop:value=move || workspace.read(|project| project.stdin.clone())
                    on:input=move |event| workspace.change(|project| project.stdin = event_target_value(&event))
                ></textarea>
            </label>
        </details>
    }
    .into_any()
}

fn shader_help() -> AnyView {
    let rules = [
        ("// @buffer a 256", "256 zeros. A buffer with no such line gets the same."),
        ("// @buffer a 256 indices", "0, 1, 2 and so on. Or write random, for seeded values."),
        ("// @buffer a = 3, 1.5", "These numbers. They fill a struct in the order of its members."),
        (
            "// @dispatch main 4 2",
            "4 × 2 workgroups. Lines run in order; with none, each entry point gets one.",
        ),
    ];
    let rules = rules.map(|(line, meaning)| view! { <dt><code>{line}</code></dt><dd>{meaning}</dd> });
    view! { <details class="drawer"><summary>"Buffers and dispatches"</summary><dl>{rules}</dl></details> }
        .into_any()
}

fn results(session: Session, links: Links) -> AnyView {
    let is_wgsl = move || session.language.get() == Language::Wgsl;
    let outcome = move |show: fn(&Outcome, bool, Links) -> AnyView| {
        move || {
            session.runner.outcome.get().map(|outcome: Arc<Outcome>| show(&outcome, untrack(is_wgsl), links))
        }
    };
    view! {
        {outcome(|outcome, _, links| (report::device(outcome), report::problems(&outcome.report, links)).into_any())}
        <section aria-label="Output" hidden=move || !session.has_output.get()>
            <h2>"Output"</h2>
            <div class="terminal" tabindex="0"><pre class="output" node_ref=session.output></pre></div>
        </section>
        {move || buffers(&session.buffers.read())}
        {outcome(|outcome, is_wgsl, links| report::counters(&outcome.report, is_wgsl, links).into_any())}
    }
    .into_any()
}

fn buffers(buffers: &[BufferView]) -> Option<AnyView> {
    let item = |buffer: &BufferView| {
        let shown = (buffer.length > buffer.values.len() as u64)
            .then(|| format!(", the first {} shown", grouped(buffer.values.len() as u64)));
        let values = buffer.values.iter().map(|value| view! { <li>{value.to_string()}</li> }).collect_view();
        view! {
            <li>
                <details open=buffer.is_written>
                    <summary class="row">
                        <strong class="code">{buffer.name.clone()}</strong>
                        <span class="muted">{buffer.type_name.clone()}", "{counted(buffer.length, "number")}{shown}</span>
                    </summary>
                    <ol class="values" start="0" tabindex="0" aria-label=format!("Values of {}", buffer.name)>{values}</ol>
                </details>
            </li>
        }
    };
    let items: Vec<_> = buffers.iter().map(item).collect();
    (!items.is_empty())
        .then(|| report::section("Buffers", view! { <ul class="rows">{items}</ul> }.into_any()))
}
