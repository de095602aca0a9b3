//! Keeps the editor's underlines current.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use warpschool_api::{Language, WorkerReply, WorkerRequest, refuse_long_source};
use wasm_bindgen_futures::spawn_local;

use crate::editor::{Editor, Mark};
use crate::runner::Runner;
use crate::worker;

/// The pause in typing after which WGSL is checked.
const CHECK_DELAY_MS: u32 = 250;

/// Underlines what a run found until the code changes, and WGSL's errors as it is typed.
pub fn underline_problems(editor: Editor, runner: Runner) {
    let report_marks = Memo::new(move |_| {
        let outcome = runner.outcome.get().filter(|_| !runner.is_stale.get())?;
        Some(Mark::of_report(&outcome.report))
    });
    let revision = StoredValue::new(0_u64);
    Effect::new(move || {
        revision.update_value(|revision| *revision += 1);
        let document = editor.document().read();
        let is_checked =
            document.grammar == Language::Wgsl.id() && refuse_long_source(document.text.len()).is_none();
        match report_marks.get() {
            None if is_checked => check_soon(editor, document.text.clone(), revision),
            marks => editor.marks.set(marks.unwrap_or_default()),
        }
    });
}

fn check_soon(editor: Editor, source: String, revision: StoredValue<u64>) {
    let mine = revision.get_value();
    let is_current = move || revision.try_get_value() == Some(mine);
    spawn_local(async move {
        TimeoutFuture::new(CHECK_DELAY_MS).await;
        if !is_current() {
            return;
        }
        let marks = match worker::ask(WorkerRequest::CheckWgsl { source }).await {
            Ok(WorkerReply::Checked(diagnostics)) => Mark::of_diagnostics(&diagnostics),
            // Run will meet the same trouble, and tell of it.
            _ => Vec::new(),
        };
        if is_current() {
            editor.marks.set(marks);
        }
    });
}
