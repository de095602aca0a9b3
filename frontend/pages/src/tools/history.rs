//! The code of past runs, for each exercise and language. script/tools/history.ts stores it, within its limits.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use warpschool_api::{Language, Verdict};
use warpschool_kit::{storage, work};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::{Subject, Tools, message_of, preview, to_json, trouble};
use crate::playground::Project;
use crate::report::verdict_words;
use crate::widgets::{icon, prose};

#[wasm_bindgen(raw_module = "warpschool-host")]
extern "C" {
    #[wasm_bindgen(js_name = listRuns, catch)]
    async fn list_runs(key: &str) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = addRun, catch)]
    async fn add_run(key: &str, json: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = clearRuns, catch)]
    async fn clear_runs(key: &str) -> Result<(), JsValue>;
}

/// A stored format.
#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    /// Milliseconds since 1970.
    at: f64,
    /// Absent for code that was kept because something replaced it.
    verdict: Option<Verdict>,
    summary: String,
    project: Project,
}

async fn add(key: String, verdict: Option<Verdict>, summary: String, project: Project) -> Result<(), String> {
    let entry = Entry { at: js_sys::Date::now(), verdict, summary, project };
    add_run(&key, &to_json(&entry)).await.map_err(message_of)
}

/// Leaves out what is damaged.
async fn list(key: &str) -> Result<Vec<Entry>, JsValue> {
    let json = list_runs(key).await?.as_string().unwrap_or_default();
    let texts: Vec<String> = serde_json::from_str(&json).unwrap_or_default();
    let entries = texts.iter().filter_map(|text| serde_json::from_str::<Entry>(text).ok());
    Ok(entries.filter(|entry| !entry.project.files.is_empty()).collect())
}

/// With the runs from before signing in.
async fn list_with_visitors(key: &str, clears: bool) -> Result<Vec<Entry>, JsValue> {
    let mut entries = Vec::new();
    let visitors = key.strip_prefix(&storage::own_folder()).filter(|&visitors| visitors != key);
    for key in [key].into_iter().chain(visitors) {
        if clears {
            clear_runs(key).await?;
        }
        entries.extend(list(key).await?);
    }
    Ok(entries)
}

/// The drafts that the server keeps for whoever is signed in, but for code that is listed already.
async fn add_server_drafts(entries: &mut Vec<Entry>, exercise: &str, language: Language) {
    let drafts = work::history(exercise).await.unwrap_or_default();
    for draft in drafts.into_iter().filter(|draft| draft.language == language) {
        let Some(project) = draft.source.map(|text| Subject::answer(language, text)) else { continue };
        if !entries.iter().any(|entry| entry.project.has_code_of(&project)) {
            let summary = "A draft that the server keeps.".into();
            entries.push(Entry { at: draft.saved_at as f64, verdict: None, summary, project });
        }
    }
}

impl Tools {
    fn history_key(self, language: Language) -> String {
        let page =
            self.subject.exercise_id().map_or_else(|| "playground".into(), |id| format!("exercises/{id}"));
        format!("{}{page}/{}", storage::own_folder(), language.id())
    }

    /// `run`, with each outcome kept beside the code that the run began with.
    pub fn recording(self, run: Callback<()>) -> Callback<()> {
        let began_with = StoredValue::new(None);
        Effect::new(move || {
            if let (Some(outcome), Some((key, project))) = (self.runner.outcome.get(), began_with.get_value())
            {
                let adding = add(key, Some(outcome.report.verdict), outcome.report.summary.clone(), project);
                // The draft is saved apart from this, and the dialog says so if there is no storage.
                spawn_local(async { _ = adding.await });
            }
            // A later outcome is another view's, such as an application's, and may be of other code.
            if self.runner.activity.read().is_none() {
                began_with.set_value(None);
            }
        });
        Callback::new(move |()| {
            let language = self.language.get_untracked();
            began_with.set_value(Some((self.history_key(language), self.subject.project(language))));
            run.run(());
        })
    }

    /// Puts a project in the editor, once what is there is safe in the history.
    pub(super) fn adopt(
        self,
        done: String,
        project: Project,
        close: Callback<()>,
        problem: RwSignal<Option<String>>,
    ) {
        let language = self.language.get_untracked();
        let (key, present) = (self.history_key(language), self.subject.project(language));
        let is_untouched = self.subject.is_untouched();
        spawn_local(async move {
            let summary = "What the editor held before it was replaced.".into();
            let kept = if is_untouched { Ok(()) } else { add(key, None, summary, present).await };
            match kept {
                // The dialog was closed meanwhile.
                _ if problem.is_disposed() => {}
                Ok(()) => {
                    self.subject.replace(done, project);
                    close.run(());
                }
                Err(why) => problem.set(Some(format!(
                    "Nothing was replaced, because the history could not keep your present code: {why}"
                ))),
            }
        });
    }

    pub(super) fn history(self, close: Callback<()>) -> AnyView {
        let key = StoredValue::new(self.history_key(self.language.get_untracked()));
        let (entries, problem) = (RwSignal::new(None), RwSignal::new(None));
        let load = move |clears: bool| {
            let (key, exercise, language) =
                (key.get_value(), self.subject.exercise_id(), self.language.get_untracked());
            spawn_local(async move {
                match list_with_visitors(&key, clears).await {
                    Ok(mut found) => {
                        if let Some(exercise) = exercise.filter(|_| work::is_signed_in()) {
                            add_server_drafts(&mut found, &exercise, language).await;
                        }
                        found.sort_by(|one, other| other.at.total_cmp(&one.at));
                        entries.try_set(Some(found));
                    }
                    Err(why) => {
                        problem.try_set(Some(format!("This browser keeps no history: {}", message_of(why))));
                    }
                }
            });
        };
        load(false);
        let is_asking = RwSignal::new(false);
        let clear = move |_| if is_asking.get() { load(true) } else { is_asking.set(true) };
        let body = move |entries: Vec<Entry>| {
            if entries.is_empty() {
                return view! { <p>"No runs yet. The code of each run will be kept here, in this browser."</p> }.into_any();
            }
            let rows =
                entries.into_iter().map(|entry| self.history_row(entry, close, problem)).collect_view();
            view! {
                <p class="muted">"Your latest runs in this language, the newest first. Restoring one adds your present code to the list."</p>
                <ol class="rows history">{rows}</ol>
                <div class="actions">
                    <button class="button" on:click=clear>
                        {move || if is_asking.get() { "Press again to clear it for good" } else { "Clear this history" }}
                    </button>
                </div>
            }
            .into_any()
        };
        view! { {trouble(problem)} {move || entries.get().map(|entries| untrack(|| body(entries)))} }
            .into_any()
    }

    fn history_row(self, entry: Entry, close: Callback<()>, problem: RwSignal<Option<String>>) -> AnyView {
        let Entry { at, verdict, summary, project } = entry;
        let success = if matches!(self.subject, Subject::Answer(_)) { "Passed" } else { "Finished" };
        let (tone, word) = verdict.map_or(("draft", "Not run"), |verdict| verdict_words(verdict, success));
        let time =
            String::from(js_sys::Date::new(&at.into()).to_locale_string("default", &JsValue::UNDEFINED));
        let is_present = project.has_code_of(&self.subject.project(self.language.get_untracked()));
        let (code, done) = (preview(&project), format!("The code of {time} is back."));
        let action = if is_present {
            view! { <span class="tag">"In the editor"</span> }.into_any()
        } else {
            let restore = move |_| self.adopt(done.clone(), project.clone(), close, problem);
            view! { <button class="button" on:click=restore>"Restore"</button> }.into_any()
        };
        view! {
            <li>
                <details>
                    <summary class="row" data-tone=tone>
                        {icon(tone)}<span class="word">{word}</span><span class="muted">{time}</span>
                        <span class="told">{prose(&summary)}</span>
                    </summary>
                    {code}
                </details>
                {action}
            </li>
        }
        .into_any()
    }
}
