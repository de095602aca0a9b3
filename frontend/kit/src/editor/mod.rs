//! The code editor. The page owns the text, so Run and drafts work before Monaco has loaded.

mod gutter;
mod marks;
mod monaco;

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::closure::Closure;
use wasm_bindgen_futures::spawn_local;

pub use self::gutter::{Heat, Position};
pub use self::marks::Mark;
use self::monaco::Monaco;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    /// Documents of different keys have their own undo history.
    pub key: String,
    /// The name that reports give it, where there are several files.
    pub file: Option<String>,
    /// A language's id, "ptx" or "plaintext".
    pub grammar: &'static str,
    pub text: String,
}

/// A place in the user's code.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Copy)]
pub struct Editor {
    document: Memo<Document>,
    monaco: RwSignal<Option<Monaco>, LocalStorage>,
    /// What to underline.
    pub marks: RwSignal<Vec<Mark>>,
    /// The cursor's line.
    pub line: RwSignal<u32>,
    /// The lines to shade.
    pub highlighted: RwSignal<Vec<u32>>,
}

impl Editor {
    pub fn new(document: Memo<Document>) -> Self {
        Self {
            document,
            monaco: RwSignal::new_local(None),
            marks: RwSignal::default(),
            line: RwSignal::new(1),
            highlighted: RwSignal::default(),
        }
    }

    /// An editor with no `on_edit` is read-only.
    pub fn view(self, label: &'static str, on_edit: Option<Callback<String>>) -> AnyView {
        let frame = NodeRef::<Div>::new();
        let has_failed = RwSignal::new(false);
        frame.on_load(move |frame| {
            spawn_local(async move {
                let changed =
                    Closure::<dyn Fn(String)>::new(move |text| _ = on_edit.map(|edit| edit.run(text)));
                let moved = Closure::<dyn Fn(u32)>::new(move |line| _ = self.line.try_set(line));
                let is_read_only = on_edit.is_none();
                match monaco::create(
                    &frame,
                    label,
                    is_read_only,
                    changed.into_js_value(),
                    moved.into_js_value(),
                )
                .await
                {
                    // It comes back if the page was left meanwhile.
                    Ok(monaco) => {
                        self.monaco.try_set(Some(monaco)).flatten().iter().for_each(Monaco::dispose)
                    }
                    Err(_) => _ = has_failed.try_set(true),
                }
            });
        });
        on_cleanup(move || {
            _ = self.monaco.try_update_untracked(|monaco| monaco.take().map(|monaco| monaco.dispose()))
        });
        self.keep_monaco_current();
        let placeholder = move || match (self.monaco.read().is_some(), has_failed.get()) {
            (true, _) => None,
            (false, false) => Some(view! { <p class="loading">"Loading the editor…"</p> }.into_any()),
            (false, true) => Some(load_failure()),
        };
        view! { <div class="editor"><div class="editor-frame" node_ref=frame></div>{placeholder}</div> }
            .into_any()
    }

    fn keep_monaco_current(self) {
        // Monaco moves marks along with their text, so they are set again only when they or the document change.
        let file =
            Memo::new(move |_| self.document.with(|document| (document.key.clone(), document.file.clone())));
        Effect::new(move || self.with_monaco(|_| self.document.track()));
        Effect::new(move || {
            let (file, marks) = (file.get().1, self.marks.read());
            let own: Vec<_> = marks
                .iter()
                .filter(|mark| file.is_none() || mark.file.is_none() || mark.file == file)
                .collect();
            self.with_monaco(|monaco| {
                monaco.mark(&serde_json::to_string(&own).expect("marks are plain data"))
            });
        });
        Effect::new(move || {
            let lines = self.highlighted.get();
            self.with_monaco(|monaco| monaco.highlight(&lines));
        });
    }

    /// Acts on Monaco, once it has loaded, with the current document shown.
    fn with_monaco(self, act: impl FnOnce(&Monaco)) {
        if let Some(monaco) = &*self.monaco.read() {
            self.document
                .with_untracked(|document| monaco.show(&document.key, document.grammar, &document.text));
            act(monaco);
        }
    }

    pub fn go_to(self, place: &Place) {
        untrack(|| self.with_monaco(|monaco| monaco.go_to(place.line, place.column)));
    }
}

fn load_failure() -> AnyView {
    view! {
        <div class="loading" role="alert">
            <p>"The editor could not be loaded. Your draft is safe."</p>
            <button class="button" on:click=|_| _ = location().reload()>"Reload the page"</button>
        </div>
    }
    .into_any()
}
