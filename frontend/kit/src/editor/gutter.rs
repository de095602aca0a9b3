//! What the debugger and the profile show beside the code. script/gutter.ts draws it.

use leptos::prelude::*;
use serde::Serialize;
use wasm_bindgen::closure::Closure;

use super::Editor;

/// Where the chosen warp's lanes are.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Position {
    /// The chosen thread's.
    pub line: Option<u32>,
    pub others: Vec<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Heat {
    pub line: u32,
    /// Of the costliest line's cost.
    pub fraction: f64,
    pub text: String,
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}

impl Editor {
    pub fn document(self) -> Memo<super::Document> {
        self.document
    }

    /// Lets the user set breakpoints while `is_offered`, and gives their lines, which move with the text.
    pub fn offer_breakpoints(self, is_offered: impl Fn() -> bool + 'static) -> ReadSignal<Vec<u32>> {
        let (lines, set_lines) = signal(Vec::new());
        Effect::new(move || {
            let listener = is_offered()
                .then(|| Closure::<dyn Fn(Vec<u32>)>::new(move |lines| _ = set_lines.try_set(lines)));
            self.with_monaco(|monaco| {
                monaco.gutter().offer_breakpoints(listener.map(Closure::into_js_value).into())
            });
        });
        lines
    }

    pub fn toggle_breakpoint(self, line: u32) {
        untrack(|| self.with_monaco(|monaco| monaco.gutter().toggle_breakpoint(line)));
    }

    /// Both this and [`Self::show_heat`] last as long as the calling view.
    pub fn show_position(self, position: impl Fn() -> Option<Position> + 'static) {
        self.show_in_gutter(move || json(&position()), "null", super::monaco::Gutter::point);
    }

    pub fn show_heat(self, heat: impl Fn() -> Vec<Heat> + 'static) {
        self.show_in_gutter(move || json(&heat()), "[]", super::monaco::Gutter::heat);
    }

    fn show_in_gutter(
        self,
        what: impl Fn() -> String + 'static,
        nothing: &'static str,
        draw: fn(&super::monaco::Gutter, &str),
    ) {
        Effect::new(move || {
            let json = what();
            self.with_monaco(|monaco| draw(&monaco.gutter(), &json));
        });
        on_cleanup(move || {
            self.monaco.try_with_untracked(|monaco| {
                monaco.iter().for_each(|monaco| draw(&monaco.gutter(), nothing))
            });
        });
    }
}
